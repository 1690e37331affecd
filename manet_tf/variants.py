"""The networks that Section 5.1 of the paper compares."""

from typing import Literal, NamedTuple


class Variant(NamedTuple):
    label: str
    copying: Literal["pointer-generator", "copynet"] | None = None
    mutual_attention: bool = False  # else one BiLSTM reads title and abstract
    multi_head: bool = False  # else the decoder has Bahdanau's attention


VARIANTS = {
    variant.label.lower(): variant
    for variant in (
        Variant("RNN"),
        Variant("CopyRNN", "copynet"),
        Variant("PG", "pointer-generator"),
        Variant("MA", mutual_attention=True),
        Variant("MHA", multi_head=True),
        Variant("PG+MA", "pointer-generator", mutual_attention=True),
        Variant("PG+MHA", "pointer-generator", multi_head=True),
        Variant("MA-net", "pointer-generator", mutual_attention=True, multi_head=True),
    )
}
