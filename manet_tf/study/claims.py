"""The paper's comparisons, each put to a paired bootstrap."""

from collections.abc import Iterator
from typing import NamedTuple

from manet_tf.baselines.names import BASELINES
from manet_tf.study.estimates import PAPER_RULE, Estimate
from manet_tf.study.findings import MEAN, Findings
from manet_tf.study.plan import FULL_MODEL

_BOTH = ("F1@5", "R@10")
# Section, the system that the paper puts ahead, the one behind, and the metrics.
_ORDERINGS = (
    ("4.2", "ma-net", "rnn", _BOTH),
    ("4.2", "ma-net", "copyrnn", _BOTH),
    ("5.1.1", "pg", "rnn", _BOTH),
    ("5.1.1", "pg", "copyrnn", _BOTH),
    ("5.1.2", "pg", "ma", _BOTH),
    ("5.1.2", "pg", "mha", _BOTH),
    ("5.1.2", "ma", "rnn", _BOTH),
    ("5.1.3", "pg+ma", "pg", _BOTH),
    ("5.1.3", "pg+mha", "pg", _BOTH),
    ("5.2", "method-I", "ma-net", ("F1@5",)),
    ("5.2", "method-II", "ma-net", ("F1@5",)),
    ("5.2", "method-II", "method-I", ("F1@5",)),
)
# Pairs between which the paper found no gain.
_TIES = (
    ("5.1.2", "mha", "rnn", _BOTH),
    ("5.2", "method-I", "ma-net", ("R@10",)),
    ("5.2", "method-II", "ma-net", ("R@10",)),
)


class Claim(NamedTuple):
    section: str
    statement: str
    metric: str
    difference: Estimate
    verdict: str


def check_claims(findings: Findings) -> Iterator[Claim]:
    """Those claims whose systems the study ran."""
    scores, labels = findings.scores, findings.labels

    def mean(system: str, metric: str) -> Estimate:
        return scores[system][MEAN][PAPER_RULE, metric]

    baselines = [name for name in BASELINES if name in scores]
    best = max(baselines, key=lambda name: mean(name, "F1@5").value, default="")
    for row in (("4.2", FULL_MODEL, best, ("F1@5",)), *_ORDERINGS, *_TIES):
        section, ahead, behind, metrics = row
        for metric in metrics if {ahead, behind} <= scores.keys() else ():
            gain = mean(ahead, metric) - mean(behind, metric)
            if row in _TIES:
                relation = "is no better than"
                verdict = "failed" if gain.interval[0] > 0 else "held"
            else:
                relation, verdict = "beats", _verdict(gain)
            statement = f"{labels[ahead]} {relation} {labels[behind]}"
            yield Claim(section, statement, metric, gain, verdict)

    if {"pg", FULL_MODEL} <= findings.noise.keys():
        pg, full = (
            findings.noise[name][0] - findings.noise[name][max(findings.noise[name])]
            for name in ("pg", FULL_MODEL)
        )
        statement = "Noise costs PG more than MA-net"
        yield Claim("1", statement, "F1@5", pg - full, _verdict(pg - full))


def _verdict(gain: Estimate) -> str:
    low, high = gain.interval
    return "held" if low > 0 else "failed" if high < 0 else "not shown"
