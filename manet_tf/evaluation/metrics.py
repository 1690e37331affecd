"""Precision, recall and F1 of ranked phrases, summed over a corpus."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from manet_tf.evaluation.matching import Stems
from manet_tf.evaluation.rules import Rule

KINDS = ("present", "absent", "all")
_FIXED_CUTS = (5, 10, 50)


class Comparison(NamedTuple):
    """One document's phrases of one kind."""

    gold: list[Stems]
    ranked: list[Stems]
    returned: list[Stems]  # the head of `ranked` that a user would get


class Tally:
    """The running scores of one rule."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._seen = 0
        self._scored: Counter[str] = Counter()
        self._sums: dict[tuple[str, str], list[float]] = {
            (kind, str(cut)): [0.0, 0.0, 0.0]
            for kind in KINDS
            for cut in (*_FIXED_CUTS, "M", "O")
        }

    def add(self, comparisons: dict[str, Comparison]) -> None:
        self._seen += 1
        for kind, comparison in comparisons.items():
            scores = document_scores(self._rule, comparison)
            self._scored[kind] += bool(scores)
            for cut, values in scores.items():
                for index, value in enumerate(values):
                    self._sums[kind, cut][index] += value

    def result(self) -> dict[str, Any]:
        result: dict[str, Any] = {"rule": self._rule.name, "documents": self._seen}
        result |= {kind: {"documents": self._scored[kind]} for kind in KINDS}
        for (kind, cut), sums in self._sums.items():
            precision, recall, f1 = (
                _ratio(total, self._scored[kind]) for total in sums
            )
            if self._rule.f1_of_means:
                f1 = f1_of(precision, recall)
            result[kind] |= {f"P@{cut}": precision, f"R@{cut}": recall, f"F1@{cut}": f1}
        return result


def document_scores(
    rule: Rule, comparison: Comparison
) -> dict[str, tuple[float, float, float]]:
    """Precision, recall and F1 at each cut. Empty if `rule` skips the document."""
    if not (comparison.gold or rule.counts_documents_without_gold):
        return {}
    gold = set(comparison.gold)
    total = len(comparison.gold if rule.keeps_duplicate_gold else gold)
    hits = [phrase in gold for phrase in _accepted(rule, comparison.ranked)]
    cuts = {str(cut): cut for cut in _FIXED_CUTS}
    cuts |= {"M": len(_accepted(rule, comparison.returned)), "O": total}
    scores = {}
    for name, cut in cuts.items():
        correct = sum(hits[:cut])
        precision, recall = _ratio(correct, cut), _ratio(correct, total)
        scores[name] = precision, recall, f1_of(precision, recall)
    return scores


def _accepted(rule: Rule, phrases: Iterable[Stems]) -> list[Stems]:
    accepted = [
        phrase
        for phrase in dict.fromkeys(phrases)
        if rule.rejected_tokens.isdisjoint(phrase)
    ]
    if rule.keeps_first_one_word_only:
        first = next((phrase for phrase in accepted if len(phrase) == 1), None)
        return [phrase for phrase in accepted if len(phrase) > 1 or phrase == first]
    return accepted


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def f1_of(precision: float, recall: float) -> float:
    return _ratio(2 * precision * recall, precision + recall)
