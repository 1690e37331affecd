"""Where in a keyphrase each word may stand."""

import tensorflow as tf

from manet_tf.text.patterns import DIGIT

# Never; only between other words; anywhere but not alone; anywhere.
FORBIDDEN, INNER, FILLER, CONTENT = range(4)

MAX_WORD_CHARACTERS = 50

_INNER_WORDS = (
    "['/&.]|the|an|of|and|or|with|from|is|are|was|were|that|which|we|this|these"
)
# Words that are also acronyms (IT, WHO, US, CAN) count as content.
_FILLER_WORDS = (
    "a|as|at|be|been|but|by|for|had|has|have|here|how|if|in|into|its|no|not|on|our|so"
    "|such|than|their|then|there|they|those|to|via|what|when|where|why|will|you|your"
)


def word_kinds(words: tf.Tensor) -> tf.Tensor:
    """The kind of each lower-case token, in the shape of `words`."""

    def matches(pattern: str) -> tf.Tensor:
        return tf.strings.regex_full_match(words, pattern)

    kinds = tf.where(matches(r"[\pL\pN].*"), CONTENT, FORBIDDEN)
    kinds = tf.where(matches(rf"{_FILLER_WORDS}|{DIGIT}|\pN[^\pL]*"), FILLER, kinds)
    kinds = tf.where(matches(_INNER_WORDS), INNER, kinds)
    too_long = tf.strings.length(words, unit="UTF8_CHAR") > MAX_WORD_CHARACTERS
    return tf.where(too_long, FORBIDDEN, kinds)
