"""All the string work around a LiteRT model: tokens, features, twins and spelling.

It does for one document what `text/` and `inference/spelling.py` do in the graph, with
the same patterns on the same regex engine. Property tests hold the two equal. It is
also the reference for a port to another language.
"""

import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import re2
from numpy.typing import NDArray

from manet_tf.config import FEATURE_BINS, MAX_BYTES_PER_TOKEN, TextConfig
from manet_tf.corpus.document import Document, encode
from manet_tf.keyphrase import FIELDS, Field, Keyphrase, Span
from manet_tf.text import patterns
from manet_tf.text.bins import COUNT_BOUNDS, rarity_bins
from manet_tf.text.vocabulary import Vocabulary
from manet_tf.word_ids import END, UNKNOWN

_CONTROLS_TO_SPACES = dict.fromkeys(range(0x20), " ")


class Word(NamedTuple):
    spelling: str  # as written, less markup
    lower: str
    stem: int  # equal for a word and its plural
    kind: int
    is_number: bool


class Token(NamedTuple):
    word: Word
    span: Span


_MARKER = Word("", "", 0, patterns.FORBIDDEN, False)  # ends each field


class Reading(NamedTuple):
    """One document. Positions run over the title, a marker, the abstract, a marker."""

    texts: dict[Field, str]
    tokens: list[Token]
    copy_ids: list[int]
    truncated: bool
    inputs: dict[str, NDArray[np.int32]]  # the model's, each with a batch axis of 1


class Host:
    def __init__(self, vocabulary: Vocabulary, config: TextConfig) -> None:
        self._vocabulary = vocabulary
        self._config = config
        self._input_ids = {word: n for n, word in enumerate(vocabulary.input_words)}
        self._output_ids = {word: n for n, word in enumerate(vocabulary.output_words)}
        self._rarity = rarity_bins(vocabulary)
        self._hyphenated = set(vocabulary.hyphenated_pairs)

    def input_id(self, word: Word) -> int:
        known_as = patterns.DIGIT if word.is_number else word.lower
        return self._input_ids.get(known_as, UNKNOWN)

    def read(self, document: Document) -> Reading:
        limits = (self._config.max_title_tokens, self._config.max_abstract_tokens)
        texts, tokens, truncated = {}, [], False
        for field, limit in zip(FIELDS, limits, strict=True):
            texts[field], own, is_cut = _tokenize(
                getattr(document, field), field, limit
            )
            tokens += [*own, Token(_MARKER, Span(field, 0, 0))]
            truncated |= is_cut
        words = [token.word for token in tokens]
        split = sum(token.span.field == "title" for token in tokens)

        ids = [END if word is _MARKER else self.input_id(word) for word in words]
        size, first = len(self._output_ids), dict[str, int]()
        copy_ids = [
            END
            if word is _MARKER
            else self._output_ids.get(
                word.lower, size + first.setdefault(word.lower, n)
            )
            for n, word in enumerate(words)
        ]
        values: dict[str, Any] = {
            "title_ids": ids[:split],
            "abstract_ids": ids[split:],
            "copy_ids": copy_ids,
            "stems": [word.stem for word in words],
            "kinds": [word.kind for word in words],
        }
        if self._config.token_features:
            features = self._features(words, ids, split)
            values["title_features"] = features[:split]
            values["abstract_features"] = features[split:]
        inputs = {name: np.array([rows], np.int32) for name, rows in values.items()}
        return Reading(texts, tokens, copy_ids, truncated, inputs)

    def keyphrase(self, reading: Reading, ids: list[int], score: float) -> Keyphrase:
        """The phrase that the word `ids` stand for in this document."""
        outputs = self._vocabulary.output_words
        words = [
            describe(outputs[n])
            if n < len(outputs)
            else reading.tokens[n - len(outputs)].word
            for n in ids
        ]
        wanted = [word.stem for word in words]
        stems = reading.inputs["stems"][0]
        mentions = [
            slice(start, start + len(ids))
            for start in np.flatnonzero(stems == wanted[0])
            if stems[start : start + len(ids)].tolist() == wanted
        ]
        if not mentions:
            return Keyphrase(self._spell_absent(reading, ids, words), score, False)
        best = max(mentions, key=lambda mention: _merit(reading, mention, ids))
        field, start, end = _span(reading, best)
        text = _rewrite(reading.texts[field][start:end], patterns.PLAIN_TEXT_REWRITES)
        return Keyphrase(text, score, True, tuple(_span(reading, m) for m in mentions))

    def _features(
        self, words: Sequence[Word], ids: Sequence[int], split: int
    ) -> list[tuple[int, ...]]:
        stems = [None if word is _MARKER else word.stem for word in words]
        title, abstract = (
            Counter[int | None](stem for stem in part if stem is not None)
            for part in (stems[:split], stems[split:])
        )
        pairs = Counter(pair for pair in pairwise(stems) if None not in pair)
        most = FEATURE_BINS["pair_after"] - 1
        repeats = [min(max(pairs[pair] - 1, 0), most) for pair in pairwise(stems)]
        counts = [(title[stem], abstract[stem]) for stem in stems]
        columns = {
            "count": [bisect_right(COUNT_BOUNDS, sum(pair)) for pair in counts],
            "rarity": [self._rarity[n] for n in ids],
            "in_title": [int(count > 0) for count, _ in counts],
            "in_abstract": [int(count > 0) for _, count in counts],
            "pair_before": [0, *repeats],
            "pair_after": [*repeats, 0],
        }
        chosen = (columns[name] for name in self._config.token_features)
        return list(zip(*chosen, strict=True))

    def _spell_absent(self, reading: Reading, ids: list[int], words: list[Word]) -> str:
        last = dict(zip(reading.copy_ids, reading.tokens, strict=True))
        usual, text = self._vocabulary.output_spellings, ""
        for place, n in enumerate(ids):
            if place:
                pair = f"{words[place - 1].lower} {words[place].lower}"
                is_hyphenated = pair in self._hyphenated or _is_hyphenated_in(
                    reading, (ids[place - 1], n)
                )
                text += "-" if is_hyphenated else " "
            is_own = n >= len(usual) or (
                n in last
                and last[n].span.field == "abstract"
                and _matches(patterns.INNER_CAPITAL, last[n].word.spelling)
            )
            text += last[n].word.spelling if is_own else usual[n]
        return _rewrite(text.strip(" "), patterns.PUNCTUATION_SPACING)


@lru_cache(maxsize=2**15)
def describe(lower: str) -> Word:
    """What the model needs to know of a lower-case word."""
    kind = patterns.FORBIDDEN
    for pattern, candidate in patterns.WORD_KINDS:
        if len(lower) <= patterns.MAX_WORD_CHARACTERS and _matches(pattern, lower):
            kind = candidate
    stem = zlib.crc32(_rewrite(lower, patterns.PLURAL_REWRITES).encode()) & (2**31 - 1)
    return Word(lower, lower, stem, kind, _matches(patterns.NUMBER, lower))


def _tokenize(text: str, field: Field, limit: int) -> tuple[str, list[Token], bool]:
    max_bytes = limit * MAX_BYTES_PER_TOKEN
    octets = encode(text[: max_bytes + 1])
    text = octets[:max_bytes].decode(errors="ignore").translate(_CONTROLS_TO_SPACES)
    is_cut = len(octets) > max_bytes
    if is_cut and len(text.encode()) == max_bytes and " " in text:
        text = text.rpartition(" ")[0]  # half a word
    tokens = [
        Token(word, Span(field, *piece.span()))
        for piece in _compiled(patterns.PIECE).finditer(text)
        if (word := _word(piece[0]))
    ]
    return text, tokens[:limit], is_cut or len(tokens) > limit


@lru_cache(maxsize=2**15)
def _word(piece: str) -> Word | None:
    """None for a piece of noise."""
    if piece.isascii() and piece.isalnum():  # most are, and no rule applies to them
        return describe(piece.lower())._replace(spelling=piece)
    if not _matches(patterns.TOKEN, piece):
        return None
    spelling = _rewrite(piece, patterns.PLAIN_TEXT_REWRITES)
    lower = _rewrite(spelling.lower(), patterns.WORD_REWRITES)
    return describe(lower)._replace(spelling=spelling)


def _merit(reading: Reading, mention: slice, ids: list[int]) -> tuple[bool, int]:
    """Best is the very words predicted, then a place where capitals mean something."""
    place = 0
    if reading.tokens[mention.start].span.field == "abstract":
        before = reading.tokens[mention.start - 1].word
        starts = before is _MARKER or _matches(patterns.SENTENCE_END, before.lower)
        place = 1 if starts else 2
    return reading.copy_ids[mention] == ids, place


def _span(reading: Reading, mention: slice) -> Span:
    tokens = reading.tokens[mention]
    return tokens[0].span._replace(end=tokens[-1].span.end)


def _is_hyphenated_in(reading: Reading, pair: tuple[int, int]) -> bool:
    for place, ids in enumerate(pairwise(reading.copy_ids)):
        if ids == pair:
            first, second = (token.span for token in reading.tokens[place : place + 2])
            between = reading.texts[first.field][first.end : second.start]
            if _matches(patterns.HYPHEN, between):
                return True
    return False


def _rewrite(text: str, rules: Iterable[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        text = _compiled(pattern).sub(replacement, text)
    return text


def _matches(pattern: str, text: str) -> bool:
    return _compiled(pattern).fullmatch(text) is not None


_compiled = cache(re2.compile)
