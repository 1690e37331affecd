"""Raw text in, final phrases out, as one TensorFlow graph."""

from collections.abc import Callable

import tensorflow as tf

from manet_tf.config import Config
from manet_tf.inference.beam_search import Step, beam_search
from manet_tf.inference.candidates import Candidates, OutputWords, look_up
from manet_tf.inference.spans import find_spans
from manet_tf.inference.spelling import AbsentSpeller, spell_present
from manet_tf.model.cell import Memory
from manet_tf.model.network import MANet
from manet_tf.text.source import Source, SourceEncoder
from manet_tf.text.vocabulary import Vocabulary


class PhraseGraph:
    """Tokenises, encodes, searches and spells. Call it inside a `tf.function`.

    No text makes it raise, and no document affects another's result.
    """

    def __init__(self, network: MANet, vocabulary: Vocabulary, config: Config) -> None:
        self._network = network
        self._search = config.search
        self.source_encoder = SourceEncoder(vocabulary, config.text)
        self.speller = AbsentSpeller(vocabulary)
        self.output_words = OutputWords(vocabulary.output_words)
        self._output_input_ids = self.source_encoder.input_ids(self.output_words.words)

    def __call__(
        self,
        titles: tf.Tensor,
        abstracts: tf.Tensor,
        top_k: tf.Tensor | int,
        beam_size: tf.Tensor | int,
    ) -> dict[str, tf.Tensor]:
        """Takes at least one document. `results.read_outputs` reads what it returns."""
        return self.search(self.source_encoder(titles, abstracts), top_k, beam_size)[0]

    def search(
        self, source: Source, top_k: tf.Tensor | int, beam_size: tf.Tensor | int
    ) -> tuple[dict[str, tf.Tensor], tf.Tensor]:
        """The outputs, and their phrases' word ids [batch, k, max_words]."""
        candidates = Candidates(source, self.output_words, self._search)
        step, state = self.start_decoder(source)
        found = beam_search(
            step,
            candidates.judge,
            state,
            candidates.allowed_words(),
            top_k=top_k,
            beam_size=beam_size,
            max_words=self._search.max_words,
        )
        mentions = candidates.mentions(found.ids)  # [batch, k, positions]
        present = tf.reduce_any(mentions, axis=2)
        return {
            "phrases": tf.where(
                present,
                spell_present(source, found.ids, mentions),
                self.speller(source, found.ids),
            ),
            "scores": found.scores,
            "present": present,
            "spans": find_spans(source, found.ids, mentions),
            "truncated": source.title.truncated | source.abstract.truncated,
            "auto_threshold": tf.fill(tf.shape(state)[:1], self._search.auto_threshold),
        }, found.ids

    def start_decoder(self, source: Source) -> tuple[Step, tf.Tensor]:
        """The decoder's step over these documents, and its first state."""
        memory, embed, first_state = self.encode(source)

        def step(previous: tf.Tensor, state: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            return self._network.cell(embed(previous), previous, state, memory)

        return step, first_state

    def encode(
        self, source: Source
    ) -> tuple[Memory, Callable[[tf.Tensor], tf.Tensor], tf.Tensor]:
        """The documents' memory, an embedding of their word ids, and a first state."""
        encoder, inputs = self._network.encoder, source.inputs
        encoded = encoder(
            {name: inputs[name] for name in encoder.input}, training=False
        )
        source_ids = source.joined(inputs["title_ids"], inputs["abstract_ids"])

        def embed(words: tf.Tensor) -> tf.Tensor:
            return self._network.embedding(
                look_up(words, self._output_input_ids, source_ids)
            )

        memory = self._network.cell.remember(encoded["memory"], source.copy_ids)
        return memory, embed, encoded["state"]
