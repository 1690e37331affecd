"""Every rule about strings, as RE2 patterns: the graph and the edge host share them.

Noise is skipped by the tokeniser, never deleted, so offsets stay true.
"""

DIGIT = "<digit>"  # KP20k's files hold it literally, in place of numbers


def _any(*patterns: str) -> str:
    return "(?:" + "|".join(patterns) + ")"


# Publishers' notices: an opening, then the rest of that sentence.

_YEAR = r"(?:19|20)\d\d"
_SIGN = r"(?:©|Ⓒ|&copy;|&#169;|\\(?:text)?copyright\b)"
_NOTICE_OPENING = _any(
    rf"(?:Crown )?(?i:copyright):?\s*(?:{_SIGN}|\([cC]\)|{_YEAR}\b)",
    rf"{_SIGN}\s*(?:{_YEAR}|\p{{Lu}}|[Bb]y |the )",
    rf"\([cC]\)\s*{_YEAR},?\s+(?:\p{{Lu}}|by )",
    r"(?i:all rights reserved)",
    r"(?:Published by|Licensee) (?:the )?\p{Lu}",
    r"This is an [Oo]pen.[Aa]ccess article",
    r"This (?:article|work) is (?:licensed under|protected by copyright)",
    r"Personal use (?:of this material )?is permitted",
)
# Initials and "B.V." do not end a notice. "Ltd" does: it often has no full stop.
_NOTICE_REST = r"(?: [A-Z]\. |\.\S|[^.])*?(?:Ltd\.?|\.\s|\.?$)"
_NOTICE_TAIL = rf"\s*(?:{_YEAR}\.|(?:on behalf of|and) {_NOTICE_REST})"
_NOTICE = f"{_NOTICE_OPENING}{_NOTICE_REST}(?:{_NOTICE_TAIL})*"
_NO_ABSTRACT = (
    r"\[?(?i:no abstract(?: is)? (?:available|provided)"
    r"|abstract (?:not |un)available)\.?\]?"
)

# HTML and TeX.

_OPEN, _CLOSE = "(?:<|&lt;)", "(?:>|&gt;)"
# Only `name=value` may follow a tag's name, so "if x<y and z>0" stays text.
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>]+))*\s*/?"""
_TAG = rf"{_OPEN}/?[A-Za-z][\w:-]*{_ATTRIBUTES}{_CLOSE}"
_INLINE_TAG = rf"{_OPEN}/?(?i:sub|sup|inf|i|b|em|italic|bold|sc|scp){_CLOSE}"
_HIDDEN_HTML = r"<!--.*?-->|<script\b.*?</script>|<style\b.*?</style>"
_ENTITY = r"&(?:[a-z]{2,}\d*|#\d+|#[xX][0-9a-fA-F]+);"
_TEX_REFERENCE = (
    r"\\(?:cite[a-z]*|(?:eq)?ref|label|url|href|begin|end|usepackage|documentclass)"
    r"(?:\[[^\]]*\])*\{[^}]*\}"
)
_TEX_COMMAND = r"\\[A-Za-z]+"
_URL = r"(?:https?://|www\.)[^\s<>{}]*[^\s<>{}.,;)]"

NOISE = _any(
    _NOTICE,
    _NO_ABSTRACT,
    _HIDDEN_HTML,
    _TAG,
    _ENTITY,
    _TEX_REFERENCE,
    _TEX_COMMAND,
    _URL,
)

# Markup that stands for text, and so belongs to a token.

_GREEK = (
    "(?i:alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|pi|rho"
    "|sigma|tau|phi|chi|psi|omega)"
)
_TEX_ACCENT = r"""\\["'`^~]\{?"""
_HTML_ACCENT = "(?:uml|acute|grave|circ|tilde|cedil|ring|slash|caron);"
_AMPERSAND = r"&amp;|\\&"
_APOSTROPHE = "&(?:apos|rsquo|#0?39|#x27|#8217|#x2019);"
_GLUE = _any(_INLINE_TAG, r"\$_\{?", r"[{}\x{AD}]")  # as in H<sub>2</sub>O, {B}ayes

_LETTER = _any(r"[\pL\pN\pM]", f"{_TEX_ACCENT}[A-Za-z]", f"&[A-Za-z]{_HTML_ACCENT}")
_WORD = rf"{_LETTER}(?:{_GLUE}*{_LETTER})*(?:\+\+?|#|[©®™])?"  # C++, CD4+, C#
_BLANKS = r"\s\pZ\pC\-\x{2010}-\x{2013}\x{2212}$\\{}^~_©®™"

# Markup that is a token comes before NOISE, which would also match it.
_MARKED_TOKEN = _any(DIGIT, rf"\\{_GREEK}\b", f"&{_GREEK};", _AMPERSAND, _APOSTROPHE)
_ACCENTED_START = f"&[A-Za-z]{_HTML_ACCENT}(?:{_WORD})?"
_PLAIN_TOKEN = _any(r"[A-Z]\*", _WORD, rf"[^\pL\pN\pM{_BLANKS}]")

TOKEN = _any(_MARKED_TOKEN, _PLAIN_TOKEN)
# What lies between pieces is blank: white space, hyphens, TeX's braces and dollars.
PIECE = _any(_MARKED_TOKEN, _ACCENTED_START, NOISE, _PLAIN_TOKEN)

# Applied in order, these turn a token or a run of tokens into plain text.
PLAIN_TEXT_REWRITES = (
    (rf"\\({_GREEK})\b|&({_GREEK});|&([A-Za-z]){_HTML_ACCENT}", r"\1\2\3"),
    (f"{_TEX_ACCENT}([A-Za-z])", r"\1"),
    (_APOSTROPHE, "'"),
    ("&(?:ndash|#8211|#x2013);", "-"),
    (_AMPERSAND, "&"),
    (rf"{_INLINE_TAG}|(\pL)©", r"\1"),
    (f"({DIGIT})|{NOISE}", r"\1 "),
    (rf"({DIGIT}) |\$_|[${{}}^\x{{AD}}©®™]", r"\1"),
    (r"[\s\pZ\pC~\\]+", " "),
    ("^ | $", ""),
)

# Applied to lower-cased tokens, so that typography does not make new words.
WORD_REWRITES = (("[’‘ʼ′]", "'"), ("ﬁ", "fi"), ("ﬂ", "fl"), ("ﬀ", "ff"), ("ﬃ", "ffi"))

# Applied in order, these give a word and its plural one key ("study", "studies";
# "cache", "caches"). The key need not be a word.
PLURAL_REWRITES = (
    ("(ys|thes|gnos)es$", r"\1is"),
    ("^(matri|appendi)ces$", r"\1x"),
    ("^(vert|ind|simpl)ices$", r"\1ex"),
    ("(virus|^status|^campus|^focus|^bus|^fetus|^bias|^gas|^lens|^atlas)es$", r"\1"),
    ("(.[^s])s$", r"\1"),
    ("(..)ie$", r"\1y"),
    ("(ss|x|ch|sh|..o)e$", r"\1"),
)

# Where in a keyphrase a word may stand: never; only between other words; anywhere but
# not alone; anywhere. The last pattern that matches a lower-case word gives its kind.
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
WORD_KINDS = (
    (r"[\pL\pN].*", CONTENT),
    (rf"{_FILLER_WORDS}|{DIGIT}|\pN[^\pL]*", FILLER),
    (_INNER_WORDS, INNER),
)

NUMBER = r"\p{Nd}+"
SENTENCE_END = "[.!?:]"
HYPHEN = r"[\-\x{2010}-\x{2013}]"
FIRST_CAPITAL = r"\p{Lu}.*"
INNER_CAPITAL = r".+\p{Lu}.*"
CAPITALISED = r"\p{Lu}\p{Ll}+"
SMALL_LETTER = r".*\p{Ll}.*"
PLAIN_WORD = r"\p{Ll}{5,}"  # Title Case leaves only short words in lower case

# Applied in order, these close up an absent phrase's tokens.
PUNCTUATION_SPACING = (
    (r" ' [sS]\b", "'s"),
    (" ' ", "' "),
    (" / ", "/"),
    (r"(^| )(\pL) \. ", r"\1\2. "),  # E. coli
    (r" \. ", "."),  # Industry 4.0
    (r"(^| )(\pL) & (\pL)\b", r"\1\2&\3"),  # R&D
)
