"""A document as a LiteRT model's inputs, as `text/` makes them in the graph.

With `tokens.py` and `spelling.py` it is the reference for a port to another language.
Property tests hold them equal to the graph.
"""

from bisect import bisect_right
from collections import Counter
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from manet_tf.config import FEATURE_BINS, TextConfig
from manet_tf.corpus.document import Document
from manet_tf.edge.tokens import MARKER, Token, Word, tokenize
from manet_tf.keyphrase import FIELDS, Field, Span
from manet_tf.text import patterns
from manet_tf.text.bins import COUNT_BOUNDS, PLACE_BOUNDS, rarity_bins
from manet_tf.text.vocabulary import Vocabulary
from manet_tf.word_ids import END, UNKNOWN


class Reading(NamedTuple):
    """One document. Positions run over the title, a marker, the abstract, a marker."""

    texts: dict[Field, str]
    tokens: list[Token]
    input_ids: list[int]
    copy_ids: list[int]
    truncated: bool
    inputs: dict[str, NDArray[np.int32]]  # the model's, each with a batch axis of 1


class Host:
    def __init__(self, vocabulary: Vocabulary, config: TextConfig) -> None:
        self._config = config
        self._input_ids = {word: n for n, word in enumerate(vocabulary.input_words)}
        self._output_ids = {word: n for n, word in enumerate(vocabulary.output_words)}
        self._rarity = rarity_bins(vocabulary)

    def input_id(self, word: Word) -> int:
        known_as = patterns.DIGIT if word.is_number else word.lower
        return self._input_ids.get(known_as, UNKNOWN)

    def read(self, document: Document) -> Reading:
        limits = (self._config.max_title_tokens, self._config.max_abstract_tokens)
        texts, tokens, truncated = {}, [], False
        for field, limit in zip(FIELDS, limits, strict=True):
            texts[field], own, is_cut = tokenize(getattr(document, field), field, limit)
            tokens += [*own, Token(MARKER, Span(field, 0, 0))]
            truncated |= is_cut
        words = [token.word for token in tokens]
        split = sum(token.span.field == "title" for token in tokens)

        ids = [END if word is MARKER else self.input_id(word) for word in words]
        size, first = len(self._output_ids), dict[str, int]()
        copy_ids = [
            END
            if word is MARKER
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
            features = self._features(tokens, ids, split)
            values["title_features"] = features[:split]
            values["abstract_features"] = features[split:]
        inputs = {name: np.array([rows], np.int32) for name, rows in values.items()}
        return Reading(texts, tokens, ids, copy_ids, truncated, inputs)

    def _features(
        self, tokens: list[Token], ids: list[int], split: int
    ) -> list[tuple[int, ...]]:
        words = [token.word for token in tokens]
        joins = [token.follows_hyphen for token in tokens]
        places = [*range(split), *range(len(tokens) - split)]
        stems = [None if word is MARKER else word.stem for word in words]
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
            "capitals": [word.capitals for word in words],
            "hyphens": [2 * before + after for before, after in pairwise([*joins, 0])],
            "place": [bisect_right(PLACE_BOUNDS, place) for place in places],
        }
        chosen = (columns[name] for name in self._config.token_features)
        return list(zip(*chosen, strict=True))
