"""Any value as text, and the words that stand for gaps and truth values."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from functools import cache
from string import punctuation

import numpy as np

from ..._inputs.frames.cells import format_value
from ..._runtime.types import Value

#: What people type for a gap among numbers or dates.
GAPS = frozenset({"", "-", "?", "#n/a", "n/a", "na", "nan", "nat", "none", "null"})
YES = frozenset({"1", "true", "y", "yes"})
NO = frozenset({"0", "false", "n", "no"})
#: What stands between tags, or around them in a printed list. A mark in a sentence
#: would have a space after it.
TAG_MARK = re.compile(r"""[|;,](?=\S)|['"], ['"]|^\[['"]|['"]\]$""")
DIGITS = re.compile(r"\d+")

# Chinese, Japanese and Thai put no spaces between words, so each character counts.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")


def as_text(value: Value) -> str:
    """A value's text. A collection is written as tags."""
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    elif isinstance(value, list | tuple | np.ndarray):
        value = "|".join(map(as_text, value))
    elif isinstance(value, set | frozenset):
        value = "|".join(sorted(map(as_text, value)))
    # macOS keeps an accent apart from its letter.
    return unicodedata.normalize("NFC", format_value(value))


def folded(text: str) -> str:
    return text.strip().casefold()


@cache
def word_pattern() -> str:
    """A word in any script. To Python, a vowel sign or a joiner is no part of one."""
    codes = [c for c in range(0x300, 0x20000) if unicodedata.category(chr(c))[0] == "M"]
    spans = np.split(codes, np.flatnonzero(np.diff(codes) > 1) + 1)
    signs = "".join(f"{chr(own[0])}-{chr(own[-1])}" for own in spans) + "\u200c\u200d"
    letters = rf"[^\W{_UNSPACED}]"
    return rf"{letters}+(?:[{signs}]+{letters}*)*|[{_UNSPACED}][{signs}]*"


def hash_words(text: str) -> set[int]:
    """The distinct words, in any case and without the marks around them."""
    return {
        hash_text(word.strip(punctuation)) for word in _WORD.findall(text.casefold())
    }


def count_words(text: str) -> int:
    return len(_WORD.findall(text))


def hash_text(text: str) -> int:
    """Unlike Python's own hash, it is the same in any process."""
    return zlib.crc32(text.encode(errors="replace"))


def without_digits(text: str, place: int | None) -> str:
    """Without one run of digits, where -1 is the last."""
    if place is None or len(runs := list(DIGITS.finditer(text))) < -place:
        return text
    return text[: runs[place].start()] + text[runs[place].end() :]


def shortened(text: str, width: int = 40) -> str:
    """On one line, and without its middle if it is too long."""
    text = " ".join(text.split())
    return (
        text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"
    )


def shortened_apart(texts: Sequence[str]) -> list[str]:
    """All shortened, unless two would then look the same."""
    short = [*map(shortened, texts)]
    return short if len(set(short)) == len(set(texts)) else list(texts)
