"""The rules and the spelling of given phrases, whatever a network would predict."""

import pytest
import tensorflow as tf

from manet_tf import Document
from manet_tf.config import SearchConfig, TextConfig
from manet_tf.inference.candidates import Candidates, WordFacts
from manet_tf.inference.spelling import AbsentSpeller, spell_present
from manet_tf.text.counting import learn_vocabulary
from manet_tf.text.phrases import encode_targets
from manet_tf.text.source import SourceEncoder
from manet_tf.text.tokenizer import fingerprint, fold_plurals
from manet_tf.text.word_kinds import word_kinds
from manet_tf.word_ids import END, PAD

KEYWORDS = (
    "peer-to-peer",
    "Markov's model",
    "R&D / RFID",
    "the graph of it",
    "4.0 cell",
)
VOCABULARY = learn_vocabulary(
    [Document("", "On Markov and RFID and R and D.", KEYWORDS)] * 2, TextConfig()
)
TITLE = "GRAPH Models Of Zork Cells"
ABSTRACT = (
    "Zork cells hold mRNA. We grow zork cells, IL-6 and DC-DC IT in 12 <digit> ways."
)


def examine(*phrases):
    """Each phrase's weight, key and text."""
    encoder = SourceEncoder(VOCABULARY, TextConfig())
    source = encoder(tf.constant([TITLE]), tf.constant([ABSTRACT]))
    ids = encode_targets(tf.constant([phrases]), source, encoder, 6)["target_ids"]
    ids = tf.pad(tf.where(ids == END, PAD, ids), [[0, 0], [0, 0], [0, 6]])[:, :, :6]
    facts = (
        WordFacts(word_kinds(words), fingerprint(fold_plurals(words)))
        for words in (source.words, tf.constant(VOCABULARY.output_words))
    )
    rules = Candidates(*facts, SearchConfig(one_word_weight=0.5))
    mentions = rules.mentions(ids)
    text = tf.where(
        tf.reduce_any(mentions, axis=2),
        spell_present(source, ids, mentions),
        AbsentSpeller(VOCABULARY)(source, ids),
    )
    return [part[0].numpy().tolist() for part in (*rules.judge(ids), text)]


def test_which_phrases_are_valid():
    expected = {
        "zork cells": 1,
        "zork": 0.5,
        "dc dc": 1,  # repeats a word, but so does the text
        "peer to peer": 1,
        "zork graph zork": 0,
        "graph of": 0,
        "the graph": 0,
        "in 12": 0,
        "<digit>": 0,
        "graph /": 0,
    }
    assert dict(zip(expected, examine(*expected)[0], strict=True)) == expected


def test_only_twins_share_a_key():
    keys = examine("zork cell", "zork cells", "cells zork", "zork")[1]
    assert keys[0] == keys[1]
    assert len(set(keys)) == 3


@pytest.mark.parametrize(
    ("phrase", "spelling"),
    [
        ("zork cell", "zork cells"),  # from inside a sentence, not from the title
        ("graph model", "GRAPH Models"),
        ("graph cell", "graph cell"),
        ("mrna il 6 model", "mRNA IL-6 model"),
        ("peer to peer it", "peer-to-peer IT"),
        ("markov's model", "Markov's model"),
        ("r&d/rfid", "R&D/RFID"),
        ("zork 4.0", "zork 4.0"),
    ],
)
def test_spelling(phrase, spelling):
    assert examine(phrase)[2] == [spelling.encode()]
