"""Dates, with or without a time."""

from dataclasses import dataclass, field

import numpy as np

from ..._runtime.types import BoolArray, FloatArray, IntArray
from ..cells import MOSTLY, Cells
from ..spellings.conventions import Convention
from ..spellings.dates import Moment, parse_moment
from ..table import Views
from .quantity import IF_LEVELS, Parsed, Quantity

_NO_MOMENT = Moment(np.nan, np.nan)
# Where no value shows the century, the last year is at most this one.
_LATEST_YEAR = 2049
_ON_ORDER = (
    "Its day and month could be either way round, or are not in the order of the "
    f"training rows. Convert the feature to a date type, naming the format. {IF_LEVELS}"
)


@dataclass(kw_only=True)
class Date(Quantity):
    kind = "date"
    plural = "dates"

    order: Convention = field(default_factory=Convention)
    """The day first, or the month."""
    has_zone: bool | None = None
    """None if the training rows differed in that."""
    first_year: int = _LATEST_YEAR - 99
    """A year of two digits lies in the hundred years from this one on."""
    has_centuries: bool = True
    """If no training value had one, any year is read by its last two digits."""

    @classmethod
    def fits(cls, cells: Cells, y: IntArray) -> bool:
        if cells.raw.dtype.kind in "biuf" or cells.is_categorical:
            return False
        if cells.values.dtype != object:
            return cells.values.dtype.kind == "M"
        # Digits alone, such as a year, are a date only among other dates.
        clear = [parse_moment(t) for t in cells.some_texts if not t.isdigit()]
        n_clear = len(clear) - clear.count(None)
        is_clear = n_clear > (1 - MOSTLY) * len(cells.some_texts)
        return is_clear and cells.are_mostly(parse_moment)

    def _learn_spelling(self, cells: Cells) -> None:
        if len(zones := np.unique(cells.zones())) == 1:
            self.has_zone = bool(zones[0])
        readings, has_century = _readings(cells)
        self.order = Convention.learn(readings)
        days = np.fmax(*readings.T)
        if (is_date := ~np.isnan(days)).any():
            years, has_century = _years(days[is_date]), has_century[is_date]
            self.first_year = _first_year(years.astype(int) + 1970, has_century)
            self.has_centuries = bool(has_century.any())

    def read(self, cells: Cells) -> Views:
        views = super().read(cells)
        if self.has_zone is not None and np.any(cells.zones() != self.has_zone):
            at_fit, now = ("a", "none") if self.has_zone else ("no", "one")
            raise ValueError(
                f"The feature {self.name!r} had {at_fit} time zone at fit, but has "
                f"{now} now, so its times cannot be compared. Give it as at fit."
            )
        return views._replace(numbers=parts_of_dates(views.numbers[0]))

    def _parse(self, cells: Cells) -> Parsed:
        readings, has_century = _readings(cells)
        days, is_in_doubt = self.order.apply(readings)
        if is_in_doubt.any():
            raise cells.error(is_in_doubt, self.plural, _ON_ORDER)
        if (moves := ~(has_century & self.has_centuries) & ~np.isnan(days)).any():
            days[moves] = _within_century(days[moves], self.first_year)
        if cells.values.dtype.kind == "M":
            return Parsed(days)
        return Parsed(days, [each.rest if each else "" for each in cells.moments])

    @property
    def number_suffixes(self) -> list[str]:
        return ["", "_day_of_year", "_weekday", "_time_of_day"]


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


def _years(days: FloatArray) -> np.ndarray:
    return np.floor(days).astype(np.int64).astype("M8[D]").astype("M8[Y]")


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
    months = np.floor(days).astype(np.int64).astype("M8[D]").astype("M8[M]")
    centuries = (months.astype(int) - 12 * (first_year - 1970)) // 1200
    moved = months - (1200 * centuries).astype("m8[M]")
    return days + (moved.astype("M8[D]") - months.astype("M8[D]")).astype(int)
