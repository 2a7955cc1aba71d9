"""Numbers, also with something around them, and durations."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..._inputs.frames.cells import format_value
from ..._runtime.types import FloatArray, IntArray
from ..cells import MOSTLY, Cells
from ..clues import ID_SHARE, act_as_codes
from ..levels import Levels
from ..spellings.amounts import parse_amount, parse_number
from ..spellings.conventions import Convention, are_open
from ..spellings.dates import parse_days
from ..spellings.words import NO, YES, folded
from ..table import Views
from .quantity import IF_LEVELS, Parsed, Quantity

_CODE = re.compile(r"[^\W\d]+[-/#:]?\d+\w*")
# So few distinct values are better seen one by one.
_FEW = 12
# Numbers that count up with at most so many rows each only name something.
_MOST_ROWS_OF_A_NAME = 20
_POINT, _COMMA = 0, 1


def holds_numbers(cells: Cells) -> bool:
    if cells.is_categorical or cells.raw.dtype.kind in "biuf":
        return not cells.is_categorical
    return cells.values.dtype.kind in "biuf" or cells.are_mostly(parse_amount)


def count_rests(cells: Cells) -> int:
    """How many different things stand around the numbers."""
    if cells.values.dtype != object:
        return 1
    return len({folded(amount.rest) for amount in cells.amounts if amount})


@dataclass(kw_only=True)
class Number(Quantity):
    kind = "number"
    plural = "numbers"

    marks: Convention = field(default_factory=Convention)
    is_binary: bool = False
    """Whether it held only 0 and 1, so that it also takes yes and no."""
    levels: Levels | None = None
    are_levels_spelled: bool = False
    """Whether the levels are the whole strings, or the numbers in them."""

    @classmethod
    def fits(cls, cells: Cells, y: IntArray) -> bool:
        if not holds_numbers(cells):
            return False
        if cells.rows_per_count <= _MOST_ROWS_OF_A_NAME:
            return False
        if cells.values.dtype != object:
            return True
        if count_rests(cells) > max(_FEW, cells.n_present / 2):
            return False
        if cells.n_levels <= _FEW and cells.do_repeat:
            return not (cells.are_mostly(_CODE.fullmatch) or _share_numbers(cells))
        return not _are_ids(cells)

    @classmethod
    def learn(cls, cells: Cells, y: IntArray) -> Self:
        reader = super().learn(cells, y)
        numbers = reader.read(cells).numbers[0]
        reader.is_binary = bool(np.isin(numbers[~np.isnan(numbers)], (0, 1)).all())
        if _spelling_matters(cells):
            reader.levels = Levels.learn(cells.texts, cells.indices, y)
            reader.are_levels_spelled = True
        elif act_as_codes(numbers, y):
            reader.levels = Levels.learn(*_as_levels(numbers), y)
        return reader

    def _learn_spelling(self, cells: Cells) -> None:
        if not cells.is_typed and cells.values.dtype == object:
            self.marks = Convention.learn(*_readings(cells))

    def read(self, cells: Cells) -> Views:
        if cells.raw.dtype.kind in "biuf" and self.rests is None:
            views = Views([cells.numbers], is_gap=np.isnan(cells.numbers))
        else:
            views = super().read(cells)
        if self.levels is None:
            return views
        texts, places = (
            (cells.texts, cells.indices)
            if self.are_levels_spelled
            else _as_levels(views.numbers[0])
        )
        return views._replace(codes=[*views.codes, self.levels.codes(texts)[places]])

    def _parse(self, cells: Cells) -> Parsed:
        if cells.values.dtype.kind in "biuf":
            return Parsed(np.append(cells.values.astype(np.float64), np.nan))
        values: FloatArray
        if self.rests is None:
            plain = [parse_number(text.strip()) for text in cells.texts]
            values, rests = np.array(plain, np.float64), [""] * len(plain)
        else:
            values, is_in_doubt = self.marks.apply(*_readings(cells))
            if is_in_doubt.any():
                raise cells.error(is_in_doubt, self.plural, _ON_MARKS)
            rests = [amount.rest if amount else "" for amount in cells.amounts]
        for at, text in enumerate(map(folded, cells.texts if self.is_binary else ())):
            if text in YES or text in NO:
                values[at] = text in YES
        return Parsed(values, rests)

    @property
    def is_plain(self) -> bool:
        """Whether all its views follow from the number alone."""
        return not (self.are_levels_spelled or self._has_rests())

    @property
    def level_views(self) -> dict[str, Levels]:
        own = {} if self.levels is None else {"_level": self.levels}
        return super().level_views | own

    @property
    def remarks(self) -> list[str]:
        own = [] if self.levels is None else ["its values are levels too"]
        return super().remarks + own


_ON_MARKS = (
    "Its marks could be decimal or thousands marks, or are not those of the training "
    f"rows. Convert it to numbers, as with read_csv's decimal and thousands. "
    f"{IF_LEVELS}"
)


def _readings(cells: Cells) -> tuple[FloatArray, int | None]:
    """Each value with either decimal mark, and the likelier mark for such as 1,200."""
    readings = np.array([a[:2] if a else (np.nan, np.nan) for a in cells.amounts])
    texts = [cells.texts[at].strip() for at in np.flatnonzero(are_open(readings))]
    if not texts:
        return readings, None
    has_comma = 2 * sum("," in text for text in texts) > len(texts)
    if not has_comma and all(parse_number(t) is not None for t in texts if "." in t):
        return readings, _POINT  # as read_csv reads them
    # Whoever writes 950 and 1,200 side by side does not mean 1.2.
    has_bare = np.any(readings[:, _POINT] == readings[:, _COMMA])
    is_round = readings[are_open(readings)].max(axis=1) % 10 == 0
    if has_bare and len(texts) > _FEW and is_round.any():
        return readings, _POINT if has_comma else _COMMA
    is_money = any(unicodedata.category(char) == "Sc" for char in texts[0])
    return readings, _POINT if is_money or not has_comma else None


def _spelling_matters(cells: Cells) -> bool:
    """Whether strings repeat, and may say more than the numbers in them."""
    if cells.values.dtype != object or not cells.do_repeat:
        return False
    are_codes = cells.are_mostly(_CODE.fullmatch)
    return are_codes or count_rests(cells) > 1 or _share_numbers(cells)


def _share_numbers(cells: Cells) -> bool:
    """Whether two strings differ only in their digits' spelling, as 1.1 and 1.10 do."""
    spellings = {
        (amount.by_point, amount.rest, "".join(filter(str.isdigit, text)))
        for amount, text in zip(cells.amounts, cells.texts, strict=True)
        if amount and amount.by_point == amount.by_point
    }
    return len({spelling[:2] for spelling in spellings}) < len(spellings)


def _are_ids(cells: Cells) -> bool:
    """Whether they are distinct codes of one length or in a row, such as A676738."""
    if cells.n_levels < ID_SHARE * cells.n_present:
        return False
    lengths = np.bincount([*map(len, cells.some_texts)])
    numbers = cells.numbers[np.isfinite(cells.numbers)]
    are_alike = lengths.max() >= MOSTLY * lengths.sum() or (
        len(numbers) and np.ptp(numbers) <= 2 * len(numbers)
    )
    return bool(are_alike) and cells.are_mostly(_CODE.fullmatch)


def _as_levels(numbers: FloatArray) -> tuple[list[str], IntArray]:
    # Adding 0 turns -0.0 into 0.0.
    values, places = np.unique(numbers + 0, return_inverse=True)
    return [format_value(value) for value in values.tolist()], places


@dataclass(kw_only=True)
class Duration(Quantity):
    """A length of time or a time of day. A bare number would not say its unit."""

    kind = "number"
    plural = "durations"

    @classmethod
    def fits(cls, cells: Cells, y: IntArray) -> bool:
        if cells.raw.dtype.kind in "biuf" or cells.is_categorical:
            return False
        if cells.values.dtype != object:
            return cells.values.dtype.kind == "m"
        return cells.are_mostly(lambda text: parse_days(text) is not None)

    def _parse(self, cells: Cells) -> Parsed:
        if cells.values.dtype.kind == "m":
            return Parsed(np.append(cells.values / np.timedelta64(1, "D"), np.nan))
        days = [parse_days(text.strip()) for text in cells.texts]
        return Parsed(np.array(days, np.float64), [""] * len(days))
