"""A number with something around it, such as $1,200.50, 71kg, <0.5 or V57."""

import math
import re
from typing import NamedTuple

from .words import count_words

_TRUTH_NUMBERS = {"false": 0.0, "true": 1.0}
# Python reads full-width digits, but neither their signs nor a typographer's minus.
_SIGNS = str.maketrans("\uff0b\uff0d\uff0e\u2212\u2013", "+-.--")
_AMOUNT = re.compile(
    r"(?P<before>\D{0,12}?)"
    r"(?P<digits>(?:(?<!\w)[.,])?\d(?:[\d.,'\u2019\s]{0,40}\d)?)"
    r"(?P<power>[eE][-+]?\d{1,3})?"
    r"(?P<after>\D{0,12})"
)
# After a letter, a dash is a hyphen.
_SIGN = re.compile(r"(?<!\w)[-+]")
_MOST_WORDS_AROUND = 2


def _digits_pattern(decimal: str, other: str) -> re.Pattern[str]:
    mark = rf"[{other}'\u2019\s]"
    # India groups by two digits above the thousands.
    grouped = rf"[1-9]\d{{0,2}}(?:{mark}\d{{2,3}})*{mark}\d{{3}}"
    return re.compile(rf"(\d*|{grouped})(?:[{decimal}](\d+))?")


_WITH_POINT, _WITH_COMMA = _digits_pattern(".", ","), _digits_pattern(",", ".")


class Amount(NamedTuple):
    """The number with either mark as the decimal one; NaN where that makes no sense."""

    by_point: float
    by_comma: float
    rest: str
    """What stands around the number."""


def parse_number(text: str) -> float | None:
    """A plain number, or True or False."""
    try:
        # Python would read the code 1_2 as 12.
        return None if "_" in text else float(text.translate(_SIGNS))
    except ValueError:
        return _TRUTH_NUMBERS.get(text.lower())


def parse_amount(text: str) -> Amount | None:
    number = parse_number(text)
    # Only before three digits could a plain number's point be a thousands mark.
    if number is not None and text[-4:-3] != ".":
        by_comma = math.nan if "." in text else number
        return None if math.isnan(number) else Amount(number, by_comma, "")
    if (match := _AMOUNT.fullmatch(text.translate(_SIGNS))) is None:
        return None
    sign, rest = _sign_and_rest(match["before"], match["after"])
    by_point, by_comma = (
        sign * _value(pattern, match["digits"], match["power"] or "")
        for pattern in (_WITH_POINT, _WITH_COMMA)
    )
    if math.isnan(by_point) and math.isnan(by_comma):
        return None
    is_brief = count_words(rest) <= _MOST_WORDS_AROUND
    return Amount(by_point, by_comma, rest) if is_brief else None


def _sign_and_rest(before: str, after: str) -> tuple[int, str]:
    is_negative = "-" in _SIGN.findall(before)
    before = _SIGN.sub("", before)
    # Accountants put a debit in brackets, or a minus after it.
    if "(" in before and ")" in after:
        is_negative, before, after = (
            True,
            before.replace("(", ""),
            after.replace(")", ""),
        )
    elif after == "-":
        is_negative, after = True, ""
    return -1 if is_negative else 1, f"{before.strip()} {after.strip()}".strip()


def _value(pattern: re.Pattern[str], digits: str, power: str) -> float:
    if (match := pattern.fullmatch(digits)) is None:
        return math.nan
    whole = "".join(filter(str.isdigit, match[1]))
    return float(f"{whole}.{match[2] or 0}{power}")
