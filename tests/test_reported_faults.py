"""Faults that users have reported against other keyphrase tools and file readers."""

import itertools
import re
import weakref

import pandas as pd
import pytest

from manet_tf import Document, Span, read_documents
from tests.samples import ABSTRACT, TITLE, assert_same


def top(model, title, abstract="", **options):
    return [
        phrase.text for phrase in model.predict(title, abstract, top_k=20, **options)
    ]


SPELLINGS = {
    "terms with digits": (
        "Masks cut COVID-19 spread. COVID-19 wards agree.",
        {"COVID-19"},
    ),
    "gene names": ("IL-6 but not IL-2 rose", {"IL-6", "IL-2"}),
    "digit-led terms": ("3D-printed antennas for 5G", {"3D-printed antennas", "5G"}),
    "hyphens": ("Peer-to-peer back-off", {"peer-to-peer", "back-off"}),
    "case": ("WHO guidance on mRNA and pH", {"WHO guidance", "mRNA", "pH"}),
    "one-character tokens": (
        "Vitamin D and k-means in R, C++ and C#",
        {"vitamin D", "k-means", "R", "C++", "C#"},
    ),
    "a one-word text": ("Graphene", {"graphene"}),
}


@pytest.mark.parametrize("fault", SPELLINGS)
def test_terms_survive(bundled, fault):
    text, expected = SPELLINGS[fault]
    assert expected <= set(top(bundled, text, only="present"))


def test_a_capitalised_block_list_matches(bundled):
    assert "case studies" in top(bundled, "Nine case studies")
    assert "case studies" not in top(bundled, "Nine case studies", block=["Case Study"])


def test_a_phrase_made_by_dropping_a_stop_word_is_flagged_absent(bundled):
    found = {
        p.text.lower(): p.present for p in bundled.predict("Heat is a risk", top_k=200)
    }
    assert (found["heat"], found["heat risk"]) == (True, False)


@pytest.mark.parametrize("text", ["", "  ", "?!", "the of and"])
def test_nothing_is_invented_and_no_sentinel_shows(bundled, text):
    assert bundled.predict(text, text) == []


def test_a_list_of_one_keeps_its_shape(bundled):
    assert list(bundled.predict_many([{"title": TITLE}])) == [bundled.predict(TITLE)]


def test_a_long_neighbour_changes_nothing(bundled):
    beside, _ = bundled.predict_many(
        [Document("Soil maps"), Document(TITLE, ABSTRACT * 9)]
    )
    assert_same(beside, bundled.predict("Soil maps"))


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("neural network, Neural Networks, neural-network", "neural.networks?"),
        ("soil\nmoisture and soil moisture and soil\xa0moisture", "soil.moisture"),
    ],
    ids=["variants", "line breaks"],
)
def test_twins_make_one_entry(bundled, text, pattern):
    found = bundled.predict(text, top_k=20)
    (phrase,) = (p for p in found if re.fullmatch(pattern, p.text, re.I | re.S))
    assert len(phrase.spans) == 3 and phrase.text.isprintable()
    assert len(found) == 20


def test_offsets_do_not_drift_and_name_each_field(bundled):
    found = {
        p.text: p.spans
        for p in bundled.predict("İzmir port logistics", "On port logistics.")
    }
    assert found["port logistics"] == (Span("title", 6, 20), Span("abstract", 3, 17))


def test_two_megabytes_are_cut_and_say_so(bundled):
    found = bundled.predict("", "Soil moisture falls. " * 100_000)
    assert found.truncated and found[0].text.lower() == "soil moisture"


def test_chinese_gives_valid_text_and_a_warning(bundled, caplog):
    found = bundled.predict("图神经网络的交通预测")
    assert found.warnings == ("not English",) and "not in English" in caplog.text
    assert "图神经网络的交通预测" in [phrase.text for phrase in found]


def test_nan_cells_are_empty(bundled):
    found = list(bundled.predict_many(["Graphene", float("nan"), None]))
    assert [found[0][0].text, *found[1:]] == ["graphene", [], []]


def test_a_filtered_series_is_iterated(bundled):
    frame = pd.DataFrame({"abstract": [None, "Graphene", None, "Malaria"]})
    found = bundled.predict_many(frame.dropna().abstract, only="present")
    assert [each[0].text for each in found] == ["graphene", "malaria"]


def test_an_endless_generator_holds_few_documents(toy_model):
    alive = weakref.WeakSet()

    def endless():
        for number in itertools.count():
            alive.add(document := Document("routers", id=number))
            yield document

    held = [
        len(alive) for _ in itertools.islice(toy_model.predict_many(endless()), 2000)
    ]
    assert len(held) == 2000 and max(held) <= 2 * 256 + 2


FILES = {
    "a BOM": ("\ufeffTitle,Abstract\nSoil,Maps\n", [Document("Soil", "Maps")]),
    "a quote in a Web of Science file": (
        'PT\tTI\tAB\nJ\t"Smart cities revisited\ta\nJ\t"Soil"\tb\n',
        [Document('"Smart cities revisited', "a"), Document('"Soil"', "b")],
    ),
    "a quote in any TSV": (
        'title\tabstract\n"Smart cities revisited\ta\nSoil\tb\n',
        [Document('"Smart cities revisited', "a"), Document("Soil", "b")],
    ),
    "a wrapped abstract with =": (
        "@article{a,\nabstract = {A small\ntrial (n = 40),\nthen more},\ntitle = {T}}",
        [Document("T", "A small trial (n = 40), then more", id="a")],
    ),
    "repeated keys": (
        "@article{Li2020, title={A}}\n@article{Li2020, title={B}}",
        [Document("A", id="Li2020"), Document("B", id="Li2020")],
    ),
    "repeated keyword fields": (
        "@article{k, title={T}, keywords={a}, keywords={b}}",
        [Document("T", "", ("a", "b"), "k")],
    ),
    "a heading that looks like a tag": (
        "PMID- 1\nAB  - Few.\n      RESULTS: none\n      TI - or so\n",
        [Document("", "Few. RESULTS: none TI - or so", id="1")],
    ),
}


@pytest.mark.parametrize("fault", FILES)
def test_files_are_read_whole(tmp_path, fault):
    text, expected = FILES[fault]
    (tmp_path / "export.txt").write_text(text, encoding="utf-8")
    assert list(read_documents(tmp_path / "export.txt")) == expected
