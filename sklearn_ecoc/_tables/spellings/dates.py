"""Dates, times of day and durations."""

import math
import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from typing import NamedTuple

from dateutil import parser

from ..._inputs.frames.cells import parse_duration

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAY = 86_400
_LONGEST = 80

_TIME = r"(?:[ T,]+(?P<time>.*\d:\d\d.*|\d\d? ?[AaPp]\.?[Mm]\.?))?"
_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
_YEAR = r"1[5-9]\d\d|2[01]\d\d"
_YEAR_LAST = re.compile(rf"{_WEEKDAY}(\d\d?)([-/.] ?)(\d\d?)\2(\d{{4}}|\d\d){_TIME}")
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/. 年](\d\d?)[-/. 月](\d\d?)日?{_TIME}")
# A month or a quarter counts as its first day.
_PERIOD = re.compile(rf"({_YEAR})(?:[-/年](\d\d?)月?|[- ]?[Qq]([1-4]))")
_MONTH_AND_YEAR = re.compile(rf"(\d\d?)[-/]({_YEAR})")
_DIGITS_ALONE = re.compile(rf"({_YEAR})(?:(\d\d)(\d\d))?")
_TWELVE_HOURS = re.compile(r"\d\d?(:\d\d){0,2}\s?[ap]\.?m\.?", re.IGNORECASE)
# dateutil would follow POSIX, where GMT+1 lies west of Greenwich.
_BEFORE_OFFSET = re.compile(r"(GMT|UTC)(?=[-+]\d)")
# Logs put a colon between the year and the time.
_AFTER_YEAR = re.compile(r"(?<=\d{4}):")
# Years that no data has, to mark a value without a year and one with two digits.
# The calendar repeats every 400 years.
_NO_YEAR, _NO_CENTURY = 4, 400


class Moment(NamedTuple):
    """The days since 1970 in either order; NaN where an order makes no sense."""

    day_first: float
    month_first: float
    has_century: bool = True
    """Without one, it is put in 2000 to 2099."""
    has_zone: bool = False
    rest: str = ""
    """The name of a zone without an offset, such as IST. The clock's time is kept."""


class _Calendar(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return year if century_specified or year >= 100 else _NO_CENTURY + year


_CALENDAR = _Calendar()
_PARSER = parser.parser(_CALENDAR)


def parse_moment(text: str) -> Moment | None:
    with suppress(ValueError, ArithmeticError):
        return _moment(" ".join(text.split())) if len(text) <= _LONGEST else None
    return None


def parse_days(text: str) -> float | None:
    """The length of a duration, or a time of day, in days."""
    if _TWELVE_HOURS.fullmatch(text):
        moment = parse_moment(f"1970-01-01 {text}")
        return moment and moment.day_first
    duration = parse_duration(text)
    return None if duration is None else duration / timedelta(days=1)


def _moment(text: str) -> Moment | None:
    # Python would also take eight digits of any year, which are likelier a number.
    if text[4:5] == "-" or text[8:9] == "T":
        with suppress(ValueError):
            return _of_datetime(datetime.fromisoformat(text))
    # dateutil would quietly take another order where the stated one fails.
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        has_century = len(match[4]) == 4
        year += 0 if has_century else 2000
        moment = _at_time(match["time"], (year, second, first), (year, first, second))
        return moment and moment._replace(has_century=has_century)
    if match := _YEAR_FIRST.fullmatch(text):
        day = int(match[1]), int(match[2]), int(match[3])
        return _at_time(match["time"], day, day)
    if match := _PERIOD.fullmatch(text):
        month = int(match[2]) if match[2] else 3 * int(match[3]) - 2
        return _of_datetime(datetime(int(match[1]), month, 1))
    if match := _MONTH_AND_YEAR.fullmatch(text):
        return _of_datetime(datetime(int(match[2]), int(match[1]), 1))
    if match := _DIGITS_ALONE.fullmatch(text):
        year, month, day_of_month = map(int, match.groups("1"))
        return _of_datetime(datetime(year, month, day_of_month))
    has_month = any(map(_CALENDAR.month, re.findall("[A-Za-z]+", text)))
    return _in_words(text) if has_month else None


def _at_time(time: str | None, *days: tuple[int, int, int]) -> Moment | None:
    """A time on each of two days, of which one may not exist."""
    clock = _in_words(f"1970-01-01 {time}") if time else Moment(0, 0)
    starts = [math.nan, math.nan]
    for at, day in enumerate(days):
        with suppress(ValueError):
            starts[at] = (date(*day) - _EPOCH.date()).days
    if clock is None or all(map(math.isnan, starts)):
        return None
    return clock._replace(
        day_first=starts[0] + clock.day_first, month_first=starts[1] + clock.day_first
    )


def _in_words(text: str) -> Moment | None:
    unknown_zone = ""

    def zone(name: str | None, offset: int | None) -> timezone | None:
        nonlocal unknown_zone
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        unknown_zone = name or ""
        return None

    text = _AFTER_YEAR.sub(" ", _BEFORE_OFFSET.sub("", text))
    found = _PARSER.parse(text, default=datetime(_NO_YEAR, 1, 1), tzinfos=zone)
    if found.year == _NO_YEAR:
        return None
    has_century = not _NO_CENTURY <= found.year < _NO_CENTURY + 100
    if not has_century:
        found = found.replace(year=found.year - _NO_CENTURY + 2000)
    return _of_datetime(found)._replace(has_century=has_century, rest=unknown_zone)


def _of_datetime(moment: datetime) -> Moment:
    has_zone = moment.tzinfo is not None
    since = (moment if has_zone else moment.replace(tzinfo=UTC)) - _EPOCH
    days = since.total_seconds() / _DAY
    return Moment(days, days, has_zone=has_zone)
