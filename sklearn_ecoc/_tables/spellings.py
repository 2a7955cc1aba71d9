"""Read numbers and dates that are written as text, alike for every kind of frame."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from .._inputs.frames.cells import format_value, parse_duration

#: What people type for a gap among numbers or dates.
GAPS = frozenset({"", "-", "?", "#n/a", "n/a", "na", "nan", "nat", "none", "null"})

_TRUTHS = {"false": 0.0, "true": 1.0}
# Python reads full-width digits, but not the signs that are typed with them.
_FULL_WIDTH = str.maketrans("\uff0b\uff0d\uff0e", "+-.")
_AMOUNT = re.compile(
    r"[-+]?[$€£¥]? ?[-+]?(\d{1,3}([,.'\s]\d{3})+|\d+)([.,]\d+)?\s?[$€£¥%]?"
)
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d\d|\d{4})\b")
_BEFORE_TIME = re.compile(r"[ t,]+(?=\d\d?:\d\d)")
# With every separator as a space.
_DAYS = (
    *("%Y %m %d", "%Y %m", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
    *("%b %Y", "%B %Y", "%d %b %y"),
)
_TIMES = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def as_text(value: Any) -> str:
    """A value's text, with each accent joined to its letter: macOS keeps them apart."""
    return unicodedata.normalize("NFC", format_value(value))


def parse_number(text: str) -> float | None:
    try:
        # Python would read the code 1_2 as 12.
        return None if "_" in text else float(text.translate(_FULL_WIDTH))
    except ValueError:
        return _TRUTHS.get(text.lower())


def parse_days(text: str) -> float | None:
    """The length of a duration, in days."""
    duration = parse_duration(text)
    return None if duration is None else duration / timedelta(days=1)


def is_formatted_amount(text: str) -> bool:
    """Whether it is a number with a currency, a decimal comma or grouped digits."""
    return _AMOUNT.fullmatch(text) is not None


def parse_date(text: str, day_first: bool | None) -> float | None:
    """The days since 1970. With ``day_first=None``, 01/02/2024 is no date."""
    moment = _moment(text, day_first)
    if moment is None:
        return None
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return (moment - _EPOCH).total_seconds() / 86_400


def has_day_or_month_first(text: str) -> bool:
    return _DAY_AND_MONTH.match(text) is not None


def is_day_first(texts: Iterable[str]) -> bool | None:
    """What the dates such as 13/02/2024 say, or None if none says or they disagree."""
    matches = filter(None, map(_DAY_AND_MONTH.match, texts))
    orders = {int(m[1]) > 12 for m in matches if max(int(m[1]), int(m[3])) > 12}
    return orders.pop() if len(orders) == 1 else None


def _moment(text: str, day_first: bool | None) -> datetime | None:
    # Python would also take eight digits, which are more likely a number.
    if text[4:5] == "-":
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    day, *time = _BEFORE_TIME.split(text.lower(), maxsplit=1)
    forms: Iterable[str] = _DAYS
    if has_day_or_month_first(text):
        day_first = is_day_first([text]) if day_first is None else day_first
        order = "%d %m" if day_first else "%m %d"
        forms = () if day_first is None else (f"{order} %Y", f"{order} %y")
    date = _first_match(re.sub(r"[-/., ]+", " ", day), forms)
    if date is None or not time:
        return date
    clock = _first_match(time[0], _TIMES)
    return clock and datetime.combine(date, clock.time())


def _first_match(text: str, forms: Iterable[str]) -> datetime | None:
    for form in forms:
        with suppress(ValueError):
            return datetime.strptime(text, form)
    return None
