"""Raw text in, final phrases out, as one TensorFlow graph."""

import tensorflow as tf

from manet_tf.config import Config
from manet_tf.inference.beam_search import Step, beam_search
from manet_tf.inference.candidates import Candidates, OutputWords, look_up
from manet_tf.inference.spans import find_spans
from manet_tf.inference.spelling import AbsentSpeller, spell_present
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
        self._output = OutputWords(vocabulary.output_words)
        self._output_input_ids = self.source_encoder.input_ids(self._output.words)

    def __call__(
        self,
        titles: tf.Tensor,
        abstracts: tf.Tensor,
        top_k: tf.Tensor | int,
        beam_size: tf.Tensor | int,
    ) -> dict[str, tf.Tensor]:
        """Takes at least one document. `results.read_outputs` reads what it returns."""
        source = self.source_encoder(titles, abstracts)
        candidates = Candidates(source, self._output, self._search)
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
        }

    def start_decoder(self, source: Source) -> tuple[Step, tf.Tensor]:
        """Encodes the documents. Returns the decoder's step and its first state."""
        encoder, embedding = self._network.encoder, self._network.embedding
        cell = self._network.cell
        encoded = encoder(
            {name: source.inputs[name] for name in encoder.input}, training=False
        )
        memory = cell.remember(encoded["memory"], source.copy_ids)
        source_ids = source.joined(
            source.inputs["title_ids"], source.inputs["abstract_ids"]
        )

        def step(previous: tf.Tensor, state: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            input_ids = look_up(previous, self._output_input_ids, source_ids)
            return cell(embedding(input_ids), previous, state, memory)

        return step, encoded["state"]
