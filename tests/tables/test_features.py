"""Each feature gets the right kind and the right values, whatever holds it."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_ecoc._tables.levels import RARE
from sklearn_ecoc._tables.reader import TableReader

pytestmark = pytest.mark.filterwarnings("error")

NAN, INF = np.nan, np.inf
HOLDERS = {
    "pandas": lambda cells: pd.DataFrame({"x": cells}),
    "nullable": lambda cells: pd.DataFrame({"x": cells}).convert_dtypes(),
    "pandas-arrow": lambda c: pa.table({"x": c}).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda cells: pl.DataFrame({"x": cells}),
    "arrow": lambda cells: pa.table({"x": cells}),
    "objects": lambda cells: np.array(cells, dtype=object)[:, None],
    "rows": lambda cells: [[cell] for cell in cells],
}
EAST = timezone(timedelta(hours=6))
COLORS = ["red"] * 4 + ["blue"] * 3 + [None] * 2
DICTIONARY = pa.table({"x": pa.array([7, 7, 7, 5, 5, None]).dictionary_encode()})


@pytest.fixture(params=HOLDERS)
def hold(request):
    return HOLDERS[request.param]


def learn(X, y=None):
    return TableReader.learn(X, np.arange(len(X)) % 2 if y is None else y)[0]


def kind_of(cells, name="x"):
    X = pd.DataFrame({name: cells, "other": np.arange(len(cells))})
    return learn(X).kinds[name]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([1, None, 3], [1, NAN, 3]),
        ([0.5, 1e12, INF, -INF, None], [0.5, 1e12, INF, -INF, NAN]),
        ([True, False], [1, 0]),
        ([True, None, False], [1, NAN, 0]),
        (["TRUE", "false", None], [1, 0, NAN]),
        ([" 1.5", "2e3", "n/a", "", "inf"], [1.5, 2000, NAN, NAN, INF]),
        (["\uff17\uff0e\uff15", "2"], [7.5, 2]),
        ([Decimal("1.25"), None, Decimal("-3.00")], [1.25, NAN, -3]),
        ([timedelta(hours=36), None, timedelta(0)], [1.5, NAN, 0]),
        (["1 days 12:00:00", "-1 day, 18:00:00", "3 days"], [1.5, -0.25, 3]),
        ([time(6), time(18), None], [0.25, 0.75, NAN]),
        (["6:00", "18:00", "-"], [0.25, 0.75, NAN]),
    ],
    ids=str,
)
def test_numbers(hold, cells, expected):
    reader = learn(hold(cells))
    assert list(reader.kinds.values()) == ["number"]
    assert_array_equal(reader.read(hold(cells)).numbers[:, 0], expected)


@pytest.mark.parametrize(
    "cells",
    [
        [date(1970, 1, 14), date(1970, 2, 1)],
        [datetime(1970, 1, 14), datetime(1970, 2, 1)],
        [datetime(1970, 1, 14, tzinfo=UTC), datetime(1970, 2, 1, tzinfo=UTC)],
        [datetime(1970, 1, 14, 6, tzinfo=EAST), datetime(1970, 2, 1, 6, tzinfo=EAST)],
        ["1970-01-14", "1970-02-01"],
        ["1970-01-14T06:00:00+06:00", "1970-02-01 00:00:00Z"],
        ["14/01/1970", "01/02/1970"],
        ["1/14/1970 12:00 AM", "2/1/1970 0:00"],
        ["14.01.70", "01.02.70"],
        ["14 Jan 1970", "February 1, 1970"],
    ],
    ids=lambda cells: str(cells[0]),
)
def test_dates_are_alike_in_any_spelling(hold, cells):
    X = hold([*cells, None])
    zone = "Z" if re.search(r"\+0|Z", str(cells[0])) else ""
    for reader in (
        learn(X),
        learn(hold([f"{y}-01-01 00:00{zone}" for y in (2020, 2021)])),
    ):
        assert list(reader.kinds.values()) == ["date"]
        assert_allclose(reader.read(X).numbers[:, 0], [13, 31, NAN])


def test_a_date_gives_its_weekday_and_time_of_day():
    X = [["2024-01-01 06:00"], ["2024-01-07 18:00"]]  # a Monday and a Sunday
    assert_allclose(learn(X).read(X).numbers[:, 2:], [[0, 0.25], [6, 0.75]])


def test_day_and_month_either_way_round_are_an_error(hold):
    with pytest.raises(ValueError, match=r"feature ('x'|0) .*either way round"):
        learn(hold(["01/02/2024", "03/04/2024"]))


def test_one_row_takes_the_order_of_day_and_month_from_training():
    assert learn([["1/14/70"], ["1/2/70"]]).read([["2/1/70"]]).numbers[0, 0] == 31
    assert learn([["14/1/70"], ["1/2/70"]]).read([["2/1/70"]]).numbers[0, 0] == 1


@pytest.mark.parametrize(
    ("training", "cell", "message"),
    [
        ([1, 2], "many", "numbers, but 'many'"),
        ([1, 2], "1,5", "numbers, but '1,5'.*decimal"),
        ([1, 2], date(2024, 1, 2), "numbers, but '2024-01-02'"),
        ([1, 2], timedelta(days=2), "numbers, but '2 days'"),
        ([timedelta(1), timedelta(2)], 90, "durations, but '90'"),
        (["2024-01-01", "2024-01-02"], 44927, "dates, but '44927'"),
        (["2024-01-01", "2024-01-02"], "01/02/2024", "dates, .*either way round"),
        (["13/01/2024", "14/01/2024"], "01/13/2024", "dates, .*not in the order"),
    ],
)
@pytest.mark.parametrize("holder", [*HOLDERS][:-2])
def test_a_value_of_another_kind_is_an_error(holder, training, cell, message):
    hold = HOLDERS[holder]
    with pytest.raises(ValueError, match=rf"feature ('x'|0) holds {message}"):
        learn(hold(training)).read(hold([cell]))


@pytest.mark.parametrize("stray", ["#DIV/0!", "about 7", "$7", "1,234.5"])
def test_a_stray_among_numbers_leaves_them_as_they_are(stray):
    X = [[cell] for cell in (*map(str, range(30)), stray)]
    assert_array_equal(learn(X).read(X).numbers[:30, 0], range(30))


def test_levels_ignore_case_and_spaces_and_new_ones_are_rare(hold):
    reader = learn(hold([*COLORS, "Red ", "green"]))
    assert list(reader.kinds.values()) == ["category"]
    codes = reader.read(hold(["red", " RED", "Blue", None, "green", "pink"])).codes
    assert_array_equal(codes[:, 0], [1, 1, 2, 3, RARE, RARE])


def test_spellings_stay_apart_if_the_classes_tell_them_apart():
    X = [["a"], ["A"]] * 20 + [["b"]] * 2
    apart = learn(X).read([["a"], ["A"]]).codes
    assert apart[0] != apart[1]
    together = learn(X, np.arange(42) // 2 % 2).read([["a"], ["A"]]).codes
    assert together[0] == together[1]


@pytest.mark.parametrize(("at_fit", "later"), [(None, "NA"), ("N/A", None)])
def test_a_gap_is_one_level_whether_or_not_read_csv_knew_it(at_fit, later):
    reader = learn([["red"]] * 3 + [[at_fit]] * 2)
    assert reader.read([[later]]).codes[0, 0] == 2


def test_booleans_count_as_the_levels_yes_and_no(hold):
    reader = learn(hold(["Yes"] * 4 + ["No"] * 3 + ["maybe"] * 2))
    assert_array_equal(reader.read(hold([False, True])).codes[:, 0], [2, 1])


def test_a_level_none_is_not_a_gap_if_training_has_both():
    reader = learn([["none"]] * 3 + [[None]] * 2)
    assert_array_equal(reader.read([["none"], [None]]).codes[:, 0], [1, 2])


def test_a_level_that_one_row_turns_into_a_number(hold):
    reader = learn(hold(["03"] * 3 + ["2A"] * 2))
    assert reader.read(hold([3])).codes[0, 0] == 1


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame({"x": pd.Categorical([7, 7, 7, 5, 5, None])}),
        pl.DataFrame({"x": [*"77755", None]}, schema={"x": pl.Categorical}),
        pl.DataFrame({"x": [*"77755", None]}, schema={"x": pl.Enum(["5", "7"])}),
        DICTIONARY,
        DICTIONARY.to_pandas(types_mapper=pd.ArrowDtype),
    ],
)
def test_a_categorical_type_makes_levels_of_numbers(X):
    assert_array_equal(learn(X).read(X).codes[:, 0], [1, 1, 1, 2, 2, RARE])


@pytest.mark.parametrize(
    "training",
    [[1, 2], [True, False], ["2024-01-01", "2024-01-02"], [timedelta(1), timedelta(2)]],
)
@pytest.mark.parametrize("gap", [None, NAN, ""])
def test_a_lone_gap_of_any_type_is_a_gap(hold, training, gap):
    assert np.isnan(learn(hold(training)).read(hold([gap])).numbers).all()
    assert learn(hold(COLORS)).read(hold([gap])).codes[0, 0] == 3


IDS = [f"C{i}" for i in range(30)]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ([5] * 30, "ignored"),
        (["a", "A "] * 2 + ["a"], "ignored"),
        ([None] * 30, "ignored"),
        ([NAN] * 30, "ignored"),
        (IDS, "ignored"),
        ([*IDS, None, None], "ignored"),
        ([*IDS, "C0"], "ignored"),
        (IDS * 3, "number"),
        (IDS[:10] * 3, "category"),
        ([5, None] * 15, "number"),
        (["New York", "San Jose"] * 15, "category"),
        ([f"parcel {i} was late" for i in range(30)], "text"),
        ([f"荷物が遅い{i}" for i in range(30)], "text"),
    ],
)
def test_kinds(cells, kind):
    assert kind_of(cells) == kind


@pytest.mark.parametrize(
    "name", ["Unnamed: 0", "", "__index_level_0__", "index", "ID", "user_id", "UserId"]
)
def test_a_row_number_is_ignored_after_a_split_too(name):
    assert kind_of(np.random.default_rng(0).permutation(90)[:30], name) == "ignored"


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("year", np.arange(1990, 2020)),
        ("paid", np.arange(30)),
        ("index", np.arange(30) / 7),
        ("store_id", np.arange(30) % 5),
    ],
)
def test_other_numbers_are_not_taken_for_row_numbers(name, cells):
    assert kind_of(cells, name) == "number"
