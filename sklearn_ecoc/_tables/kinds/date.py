"""Dates, with or without a time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._runtime.types import BoolArray, FloatArray, IntArray
from ..cells import MOSTLY, Cells
from ..spellings.conventions import CLEAR_LEAD, clear_winner, find_convention, follow
from ..spellings.dates import Moment, parse_moment
from ..table import Views
from .quantity import Parsed, Quantity

#: The suffixes of the numbers that follow the time itself.
CYCLES = ("_day_of_year", "_weekday", "_time_of_day")
_NO_MOMENT = Moment(np.nan, np.nan)
# Where no value shows the century, the last year is at most this one.
_LATEST_YEAR = 2049
_WAY_OUT = "Convert the feature to a date type, naming the format."
_OPEN_ORDER = f"Its day and month could be either way round. {_WAY_OUT}"
_OTHER_ORDER = f"Its day and month are not in the order of the other dates. {_WAY_OUT}"
_OTHER_ZONE = "The feature had {} time zone at fit, so give all its times in that way."


@dataclass(kw_only=True)
class Date(Quantity):
    kind = "date"
    plural = "dates"

    order: int | None = None
    """The day first, or the month; None if the training rows did not show which."""
    has_zone: int | None = None
    """None if the training rows differed in that, or had no time of day."""
    first_year: int = _LATEST_YEAR - 99
    """A year of two digits lies in the hundred years from this one on."""
    has_centuries: bool = True
    """If hardly a training value had one, any year is read by its last two digits."""

    @classmethod
    def fits(cls, cells: Cells, y: IntArray) -> bool:
        if cells.is_numeric or cells.is_categorical:
            return False
        if cells.values.dtype != object:
            return cells.values.dtype.kind == "M"
        # Digits alone, such as a year, are a date only among other dates.
        clear = [parse_moment(t) for t in cells.some_texts if not t.isdigit()]
        n_clear = len(clear) - clear.count(None)
        is_clear = n_clear > (1 - MOSTLY) * len(cells.some_texts)
        return is_clear and cells.are_mostly(parse_moment)

    def _learn_spelling(self, cells: Cells) -> None:
        zones = cells.zones()
        self.has_zone = clear_winner(np.array([np.sum(zones == 0), np.sum(zones == 1)]))
        readings, has_century = _readings(cells)
        self.order = find_convention(readings)
        days = np.fmax(*readings.T)
        if not (is_date := ~np.isnan(days)).any():
            return
        dates, has_century = _dates(days[is_date]), has_century[is_date]
        # A placeholder such as 31/12/9999 says nothing about the others' century.
        self.has_centuries = bool(CLEAR_LEAD * has_century.mean() > 1)
        years = dates.astype("M8[Y]").astype(int) + 1970
        self.first_year = _first_year(years, has_century & self.has_centuries)
        if not self.has_centuries and _may_be_year_first(dates[~has_century]):
            raise ValueError(
                f"In the feature {self.name!r}, a date such as {cells.some_texts[0]!r} "
                f"could have its day or its year first. {_WAY_OUT}"
            )

    def read(self, cells: Cells) -> Views:
        views = super().read(cells)
        return views._replace(numbers=parts_of_dates(views.numbers[0]))

    def _parse(self, cells: Cells) -> Parsed:
        readings, has_century = _readings(cells)
        # Where the training rows did not show the order, these rows may.
        order = find_convention(readings) if self.order is None else self.order
        days, is_in_doubt = follow(readings, order)
        doubts = [(is_in_doubt, _OPEN_ORDER if order is None else _OTHER_ORDER)]
        if self.has_zone is not None:
            why = _OTHER_ZONE.format("a" if self.has_zone else "no")
            doubts.append((cells.zones() == 1 - self.has_zone, why))
        if (moves := ~(has_century & self.has_centuries) & ~np.isnan(days)).any():
            days[moves] = _within_century(days[moves], self.first_year)
        if cells.values.dtype.kind == "M":
            return Parsed(days, None, tuple(doubts))
        rests = [each.rest if each else "" for each in cells.moments]
        return Parsed(days, rests, tuple(doubts))

    @property
    def number_suffixes(self) -> list[str]:
        return ["", *CYCLES]


def parts_of_dates(days: FloatArray) -> list[FloatArray]:
    """The time itself, and its places in the year, the week and the day."""
    whole = np.floor(days)
    # 1970 began on a Thursday.
    return [days, whole % 365.2425, (whole + 3) % 7, np.round(days - whole, 6)]


def _readings(cells: Cells) -> tuple[FloatArray, BoolArray]:
    """Each value's days since 1970 in either order, and whether it has a century."""
    if cells.values.dtype.kind == "M":
        days = (cells.values - np.datetime64(0, "D")) / np.timedelta64(1, "D")
        days = np.append(days, np.nan)
        return np.column_stack([days, days]), np.ones(len(days), bool)
    fields = np.array([(each or _NO_MOMENT)[:3] for each in cells.moments], np.float64)
    return fields[:, :2], fields[:, 2] > 0


def _dates(days: FloatArray) -> NDArray[np.datetime64]:
    return np.floor(days).astype(np.int64).astype("M8[D]")


def _may_be_year_first(dates: NDArray[np.datetime64]) -> bool:
    """Whether the years look like a month's days, and the days like a few years."""
    years = np.unique(dates.astype("M8[Y]").astype(int) + 1970) % 100
    days = np.unique(dates - dates.astype("M8[M]"))
    return bool(
        2 * len(days) < len(years) and years.min() > 0 and 28 <= years.max() <= 31
    )


def _first_year(years: IntArray, has_century: BoolArray) -> int:
    """The start of the hundred years that keep these years closest together."""
    digits = np.unique(years % 100)
    gaps = np.diff(digits, append=digits[0] + 100)
    last = digits[gaps.argmax()]
    # A later value is likelier to lie far in the past than far in the future.
    start = last + 1 + gaps.max() // 4
    if has_century.any():
        inside = int(np.median(years[has_century]))
    else:
        inside = _LATEST_YEAR - (_LATEST_YEAR - last) % 100
    return int(inside - (inside - start) % 100)


def _within_century(days: FloatArray, first_year: int) -> FloatArray:
    months = _dates(days).astype("M8[M]")
    centuries = (months.astype(int) - 12 * (first_year - 1970)) // 1200
    moved = months - (1200 * centuries).astype("m8[M]")
    return days + (moved.astype("M8[D]") - months.astype("M8[D]")).astype(int)
