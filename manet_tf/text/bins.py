"""How the counted token features are cut into bins. Never imports TensorFlow."""

import math

from manet_tf.config import FEATURE_BINS
from manet_tf.text.vocabulary import Vocabulary

COUNT_BOUNDS = [2, 3, 4, 5, 7, 10, 15]
PLACE_BOUNDS = [1, 8, 24, 48, 96, 160, 256]  # tokens into the field


def rarity_bins(vocabulary: Vocabulary) -> list[int]:
    """For each input word, its inverse document frequency in whole bits."""
    rarest = FEATURE_BINS["rarity"] - 1
    return [
        min(int(math.log2(vocabulary.documents / count)), rarest) if count else rarest
        for count in vocabulary.document_counts
    ]
