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
            if comparison.gold or self._rule.counts_documents_without_gold:
                self._scored[kind] += 1
                self._add(kind, comparison)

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

    def _add(self, kind: str, comparison: Comparison) -> None:
        gold = set(comparison.gold)
        total = len(comparison.gold if self._rule.keeps_duplicate_gold else gold)
        hits = [phrase in gold for phrase in self._accepted(comparison.ranked)]
        cuts = {str(cut): cut for cut in _FIXED_CUTS}
        cuts |= {"M": len(self._accepted(comparison.returned)), "O": total}
        for name, cut in cuts.items():
            correct = sum(hits[:cut])
            precision, recall = _ratio(correct, cut), _ratio(correct, total)
            for index, value in enumerate(
                (precision, recall, f1_of(precision, recall))
            ):
                self._sums[kind, name][index] += value

    def _accepted(self, phrases: Iterable[Stems]) -> list[Stems]:
        accepted = [
            phrase
            for phrase in dict.fromkeys(phrases)
            if self._rule.rejected_tokens.isdisjoint(phrase)
        ]
        if self._rule.keeps_first_one_word_only:
            first = next((phrase for phrase in accepted if len(phrase) == 1), None)
            return [phrase for phrase in accepted if len(phrase) > 1 or phrase == first]
        return accepted


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def f1_of(precision: float, recall: float) -> float:
    return _ratio(2 * precision * recall, precision + recall)
