"""The conventions under which keyphrase scores are published."""

from dataclasses import dataclass

from manet_tf.errors import ManetError


@dataclass(frozen=True)
class Rule:
    name: str
    keeps_duplicate_gold: bool = False
    counts_documents_without_gold: bool = False
    f1_of_means: bool = False
    keeps_first_one_word_only: bool = False
    rejected_tokens: frozenset[str] = frozenset()


RULES = {
    rule.name: rule
    for rule in (
        Rule("standard"),
        Rule(
            "meng2017",
            keeps_duplicate_gold=True,
            counts_documents_without_gold=True,
            keeps_first_one_word_only=True,
        ),
        Rule(
            "chan2019",
            counts_documents_without_gold=True,
            f1_of_means=True,
            rejected_tokens=frozenset({"<unk>", ",", "."}),
        ),
    )
}


def get_rule(name: str) -> Rule:
    if name not in RULES:
        raise ManetError(f"unknown rule {name!r}; known: {', '.join(RULES)}")
    return RULES[name]
