"""Numbers, also with something around them, and durations."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from ..._inputs.frames.cells import format_value
from ..._runtime.types import FloatArray, IntArray
from ..cells import FEW, MOSTLY, Cells
from ..clues import ID_SHARE, ROWS_OF_A_NAME, act_as_codes
from ..levels import Levels
from ..spellings.amounts import parse_amount, parse_number
from ..spellings.conventions import are_open, find_convention, follow
from ..spellings.dates import parse_days
from ..spellings.words import NO, YES, folded
from ..table import Views
from .quantity import Parsed, Quantity

# Such as A676738 or INV-0042.
_LETTERS_AND_DIGITS = re.compile(r"[^\W\d]+[-/#:]?\d+\w*")
_POINT, _COMMA = 0, 1
_WAY_OUT = "Convert the feature to numbers, as with read_csv's decimal and thousands."
_OPEN_MARKS = f"Its marks could be decimal or thousands marks. {_WAY_OUT}"
_OTHER_MARKS = f"Its decimal or thousands marks are not the feature's own. {_WAY_OUT}"


@dataclass(kw_only=True)
class Number(Quantity):
    kind = "number"
    plural = "numbers"

    decimal_mark: int | None = None
    """The point or the comma; None if the training rows did not show which."""
    is_binary: bool = False
    """Whether it held only 0 and 1, so that it also takes yes and no."""
    levels: Levels | None = None
    are_levels_spelled: bool = False
    """Whether the levels are the whole strings, or the numbers in them."""

    @classmethod
    def fits(cls, cells: Cells, y: IntArray) -> bool:
        if cells.is_categorical:
            return False
        are_strings = not cells.is_numeric and cells.values.dtype.kind not in "biuf"
        if are_strings and not (cells.are_mostly(parse_amount) and _are_amounts(cells)):
            return False
        return not cells.counts_up(ROWS_OF_A_NAME)

    @classmethod
    def learn(cls, cells: Cells, y: IntArray) -> Self:
        reader = super().learn(cells, y)
        numbers = reader.read(cells).numbers[0]
        reader.is_binary = bool(np.isin(numbers[~np.isnan(numbers)], (0, 1)).all())
        rests = _rests(cells) if not cells.is_typed and cells.do_repeat else set()
        if len(rests) > 1 or (rests and _share_numbers(cells)):
            reader.levels = Levels.learn(cells.texts, cells.indices, y)
            reader.are_levels_spelled = True
        elif any(rests) or act_as_codes(numbers, y):
            reader.levels = Levels.learn(*_as_levels(numbers), y)
        return reader

    def _learn_spelling(self, cells: Cells) -> None:
        if not cells.is_typed and cells.values.dtype == object:
            self.decimal_mark = _find_decimal_mark(cells)

    def read(self, cells: Cells) -> Views:
        if cells.is_numeric and self.rests is None:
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
        if self.rests is None:
            plain = [parse_number(text.strip()) for text in cells.texts]
            parsed = Parsed(np.array(plain, np.float64), [""] * len(plain))
        else:
            # Where the training rows did not show the mark, these rows may.
            mark = self.decimal_mark
            mark = _find_decimal_mark(cells) if mark is None else mark
            values, is_in_doubt = follow(_readings(cells), mark)
            why = _OPEN_MARKS if mark is None else _OTHER_MARKS
            rests = [amount.rest if amount else "" for amount in cells.amounts]
            parsed = Parsed(values, rests, ((is_in_doubt, why),))
        for at, text in enumerate(map(folded, cells.texts if self.is_binary else ())):
            if text in YES or text in NO:
                parsed.values[at] = text in YES
        return parsed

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


def _readings(cells: Cells) -> FloatArray:
    return np.array([each[:2] if each else (np.nan, np.nan) for each in cells.amounts])


def _find_decimal_mark(cells: Cells) -> int | None:
    readings = _readings(cells)
    return find_convention(readings, _likelier_mark(cells, readings))


def _likelier_mark(cells: Cells, readings: FloatArray) -> int | None:
    """The decimal mark that values such as 1,200 or 1.200 suggest by themselves."""
    is_open = are_open(readings)
    if not (texts := [text.strip() for text in compress(cells.texts, is_open)]):
        return None
    has_comma = 2 * sum("," in text for text in texts) > len(texts)
    if not has_comma and parse_number(texts[0]) is not None:
        return _POINT  # as read_csv reads them
    # Among many values such as 950, 1,200 is not 1.2.
    bare = abs(readings[readings[:, _POINT] == readings[:, _COMMA], _POINT])
    halfway = np.sqrt(np.median(readings[is_open].prod(axis=1)))
    if len(bare) > FEW and np.median(bare) > halfway:
        return _POINT if has_comma else _COMMA
    # Those who put a currency sign first also group by commas.
    is_money = unicodedata.category(texts[0].lstrip("-(")[0]) == "Sc"
    return _POINT if is_money or not has_comma else None


def _rests(cells: Cells) -> set[str]:
    """The different things that stand around the numbers."""
    return {folded(amount.rest) for amount in cells.amounts if amount}


def _is_name(text: str) -> bool:
    """Such as Store 7."""
    return text[0].isalpha() and parse_number(text) is None


def _are_amounts(cells: Cells) -> bool:
    """Whether strings with a number in them are neither names, a few levels nor ids."""
    if len(_rests(cells)) > max(FEW, cells.n_present / 2):
        return False
    if cells.n_levels <= FEW and cells.do_repeat:
        return not (cells.are_mostly(_is_name) or _share_numbers(cells))
    return not _are_ids(cells)


def _share_numbers(cells: Cells) -> bool:
    """Whether two strings differ only in their digits' spelling, as 1.1 and 1.10 do."""
    spellings = {
        (amount.by_point, amount.rest, "".join(filter(str.isdigit, text)))
        for amount, text in zip(cells.amounts, cells.texts, strict=True)
        if amount and amount.by_point == amount.by_point
    }
    return len({spelling[:2] for spelling in spellings}) < len(spellings)


def _are_ids(cells: Cells) -> bool:
    """Whether they are distinct ids of one length or in a row, such as A676738."""
    if cells.n_levels < ID_SHARE * cells.n_present:
        return False
    lengths = np.bincount([*map(len, cells.some_texts)])
    numbers = cells.numbers[np.isfinite(cells.numbers)]
    are_alike = lengths.max() >= MOSTLY * lengths.sum() or (
        len(numbers) and np.ptp(numbers) <= 2 * len(numbers)
    )
    return bool(are_alike) and cells.are_mostly(_LETTERS_AND_DIGITS.fullmatch)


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
        if cells.is_numeric or cells.is_categorical:
            return False
        if cells.values.dtype != object:
            return cells.values.dtype.kind == "m"
        return cells.are_mostly(lambda text: parse_days(text) is not None)

    def _parse(self, cells: Cells) -> Parsed:
        if cells.values.dtype.kind == "m":
            return Parsed(np.append(cells.values / np.timedelta64(1, "D"), np.nan))
        days = [parse_days(text.strip()) for text in cells.texts]
        return Parsed(np.array(days, np.float64), [""] * len(days))
