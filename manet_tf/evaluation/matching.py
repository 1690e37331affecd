"""The benchmarks' notion of "the same phrase". What users see never passes here."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

Stems = tuple[str, ...]

_TOKEN = re.compile(r"<digit>|<unk>|[^\W_]+(?:\+\+|#)?|[^\w\s\-\u2010-\u2013]")
_GLOSS = re.compile(r"\([^()]*\)")


@dataclass(frozen=True)
class Matcher:
    """Turns text into comparable stems.

    Attributes:
        tokenized: The text is already split by spaces, and is taken as it stands.
        stemmed_gold: The gold is already stemmed, as SemEval's often is. Porter's
            algorithm would change some stems again.
    """

    tokenized: bool = False
    stemmed_gold: bool = False

    def stems(self, text: str) -> Stems:
        return tuple(map(stem, self._tokens(text)))

    def gold_stems(self, keyword: str) -> Stems:
        if not self.tokenized:
            keyword = _GLOSS.sub(" ", keyword)
        return self._tokens(keyword) if self.stemmed_gold else self.stems(keyword)

    def presence_test(self, *fields: str) -> Callable[[Stems], bool]:
        """Tells whether a phrase's stems are contiguous in one of `fields`."""
        text = "\n".join(f" {' '.join(self.stems(field))} " for field in fields)
        return lambda phrase: f" {' '.join(phrase)} " in text

    def _tokens(self, text: str) -> Stems:
        if self.tokenized:
            return tuple(text.lower().split())
        tokens = _TOKEN.findall(html.unescape(text).lower().replace("’", "'"))
        return tuple("<digit>" if token.isdigit() else token for token in tokens)


@lru_cache(maxsize=2**16)
def stem(token: str) -> str:
    return _porter()(token)


@cache
def _porter() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer  # slow to import

    return PorterStemmer().stem
