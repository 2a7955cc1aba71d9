"""What businesses' tables hold: each is read, and none stops a fit."""

import base64
import json
import locale
import pickle
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_score, train_test_split

from sklearn_ecoc import AbstainingClassifier, BlendedClassifier
from sklearn_ecoc._tables.clues import act_as_codes
from sklearn_ecoc._tables.lost_features import LostFeatureWarning
from sklearn_ecoc._tables.reader import TableReader

pytestmark = [
    pytest.mark.usefixtures("few_trees"),
    pytest.mark.filterwarnings(
        "error::sklearn_ecoc._tables.lost_features.LostFeatureWarning"
    ),
]

N = 600
Y = np.arange(N) % 3
NOISE = np.random.default_rng(0).normal(size=N)


def blend(*members, **params):
    return BlendedClassifier(list(members) or None, cv=2, random_state=0, **params)


def beside_noise(cells):
    return pd.DataFrame({"x": list(cells), "noise": NOISE[: len(cells)]})


def learn(cells, y=Y, **kinds):
    X = beside_noise(cells)
    return TableReader.learn(X, y[: len(X)], kinds)


def own_numbers(table):
    return table.numbers[:, table.owners["numbers"] == 0]


def read(reader, cells):
    return own_numbers(reader.read(beside_noise(cells)))[:, 0]


def accuracy(cells, y=Y, model=None):
    X = beside_noise(cells)
    return (model or blend()).fit(X[:400], y[:400]).score(X[400:], y[400:])


@pytest.mark.parametrize(
    ("name", "feature", "kind"),
    [
        ("diabetes_readmission", "diag_1", "number"),
        ("spotify_genre", "track_album_release_date", "date"),
    ],
)
def test_public_tables_with_strays_are_read(data_dir, name, feature, kind):
    X = pd.read_csv(data_dir / "business" / f"{name}.csv.gz")[::15]
    y = X.pop("class")
    assert blend("forest").fit(X, y).feature_kinds_[feature] == kind


AMOUNTS = np.random.default_rng(1).lognormal(6, 2, N).round(2) * np.sign(NOISE + 1)


def european(value, mark="."):
    return f"{value:,.2f}".translate(str.maketrans(",.", mark + ","))


@pytest.mark.parametrize(
    "spell",
    [
        "${:,.2f}".format,
        "{}kg".format,
        "USD {:+.2f}".format,
        "Rs.{:.2f}/-".format,
        "{:.8e} m".format,
        "{:.2f} %".format,
        lambda v: f"<{v}" if round(100 * v) % 7 == 0 else str(v),
        lambda v: str(v).replace(".", ","),
        lambda v: f"{european(v)} €",
        lambda v: european(v, "\u202f"),
        lambda v: f"CHF {v:,.2f}".replace(",", "'"),
        lambda v: f"{v:.2f}".replace("-", "\u2212"),
        lambda v: f"(${-v:,.2f})" if v < 0 else f"${v:,.2f}",
        lambda v: f"{abs(v):.2f}{'-' * int(v < 0)}",
        lambda v: f"{v:.2f}".encode(),
    ],
    ids=lambda spell: repr(spell(-2141.85)),
)
def test_amounts_are_read_as_their_numbers(spell):
    reader, table = learn([*map(spell, AMOUNTS[:-1]), "unknown"])
    assert reader.kinds["x"] == "number"
    assert_array_equal(own_numbers(table)[:, 0], [*AMOUNTS[:-1], np.nan])
    assert_array_equal(read(reader, AMOUNTS), AMOUNTS)


def test_amounts_give_the_model_of_the_plain_numbers():
    y, plain = np.digitize(AMOUNTS, [100, 1000]), [np.nan, *AMOUNTS[1:]]
    spelled = ["unknown", *map("${:,.2f}".format, AMOUNTS[1:])]
    expected, found = (
        blend().fit(X, y).predict_proba(X) for X in map(beside_noise, (plain, spelled))
    )
    assert_allclose(found, expected)


def test_what_stands_around_a_number_is_used():
    units = np.array(["{:.2f} kg", "{:.2f} lb", "refused"])[Y]
    cells = [unit.format(v) for unit, v in zip(units, AMOUNTS, strict=True)]
    assert accuracy(cells) == 1


def test_a_comma_that_could_be_either_mark_is_an_error():
    thousands = [f"{v:,}" for v in range(1001, 9999, 97)]
    with pytest.raises(ValueError, match=r"'x'.*decimal or thousands.*read_csv"):
        learn(thousands)
    hundreds = [*map(str, range(100, 999, 37))]
    for clues, size in (["1,234,567"], 1001), (["0,5"], 1.001), (hundreds, 1001):
        assert read(learn([*thousands, *clues])[0], ["1,001"]) == size
    assert read(learn([f"${text}" for text in thousands])[0], ["$1,001"]) == 1001


def test_other_marks_at_prediction_are_an_error():
    reader, _ = learn([f"${v:,.2f}" for v in AMOUNTS])
    with pytest.raises(ValueError, match=r"'x'.*'3,5' in row 1.*marks"):
        read(reader, ["$1", "3,5"])


@pytest.mark.parametrize(
    ("unit", "other"), [("", "3,5"), (" kg", "0 kg"), (" kg", "950")]
)
def test_one_cell_does_not_turn_decimals_into_thousands(unit, other):
    values = (5 + NOISE[:100]).round(3)
    found = own_numbers(learn([*(f"{v:.3f}{unit}" for v in values), other])[1])
    assert_array_equal(found[:-1, 0], values)


@pytest.mark.parametrize("spell", ["Store {}", "{} doors", "#{}"])
@pytest.mark.parametrize("n_levels", [8, 40])
def test_repeated_strings_with_a_number_are_levels(spell, n_levels):
    numbers = np.random.default_rng(0).integers(n_levels, size=N)
    assert accuracy([*map(spell.format, numbers)], numbers % 3, blend("linear")) > 0.97


@pytest.mark.parametrize(
    "odd", ["01/02/2021", "1.2.10", "2021-03-04", "2021-03-04 05:00"]
)
def test_one_odd_date_neither_stops_a_fit_nor_hides_a_lost_zone(odd):
    bare = pd.date_range("2024-01-01", periods=99, freq="7h")
    reader, _ = learn([odd, *bare.tz_localize("Asia/Tokyo").astype(str)])
    assert read(reader, [odd]).shape == (1,)
    with pytest.raises(ValueError, match="had a time zone at fit"):
        read(reader, bare.astype(str))


def test_dates_that_may_have_the_year_first_are_an_error():
    with pytest.raises(ValueError, match=r"'x'.*day or its year first"):
        learn(pd.date_range("2021-01-01", periods=N).strftime("%y-%m-%d"))


def test_urls_are_used_and_random_ids_are_not():
    rng, hosts = np.random.default_rng(0), np.array(["shop.de", "news.org", "wiki.io"])
    tokens = [rng.bytes(6).hex() for _ in Y]
    for ends in tokens, range(N):
        urls = [f"https://{h}/{end}" for h, end in zip(hosts[Y], ends, strict=True)]
        assert accuracy(urls) > 0.97
    for ids in tokens, [f"INV-{n:08}" for n in rng.integers(10**8, size=N)]:
        assert learn(ids)[0].kinds["x"] == "ignored"


@pytest.mark.parametrize("hold", ["|".join, ";".join, list, tuple, np.array, repr])
def test_tags_are_read_as_words(hold):
    rng = np.random.default_rng(0)
    tags = [rng.choice([f"tag{c}" for c in "abcdefghijkl"], 3).tolist() for _ in Y]
    assert learn([*map(hold, tags)])[1].texts[:, 0].tolist() == [*map(" ".join, tags)]


VECTORS = np.random.default_rng(0).normal(size=(60, 5)).round(6)


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame({"x": list(VECTORS)}),
        pd.DataFrame({"x": VECTORS.tolist()}),
        pd.DataFrame({"x": map(json.dumps, VECTORS.tolist())}),
        pd.DataFrame({"x": map(str, VECTORS)}),
        pl.DataFrame({"x": VECTORS}),
        pl.DataFrame({"x": VECTORS.tolist()}),
        pa.table({"x": VECTORS.tolist()}),
    ],
)
def test_vectors_are_read_as_their_numbers(X):
    reader, table = TableReader.learn(X, Y[:60])
    assert reader.kinds == {"x": "vector"}
    assert_allclose(table.numbers, VECTORS)
    assert np.isnan(reader.read([{"x": None}]).numbers).all()
    with pytest.raises(ValueError, match=r"'x' holds vectors of 5 numbers.*has 2"):
        reader.read([{"x": [1.0, 2.0]}])


@pytest.mark.parametrize("n_others", [0, 30])
def test_codes_that_differ_in_their_digits_stay_apart(n_others):
    cells = np.array(["1.1", "1.10", "1.100"], object)[Y]
    cells[:n_others] = [f"2.{i}" for i in range(n_others)]
    assert accuracy(cells) == 1


def test_whole_numbers_that_act_as_codes_are_levels_too():
    rng = np.random.default_rng(0)
    postcodes, places = rng.choice(90_000, 100, False), rng.integers(100, size=N)
    y = rng.integers(3, size=100)[places]
    assert accuracy(postcodes[places], y, blend("linear")) > 0.9
    assert not learn(postcodes[places], postcodes[places] // 30_000)[1].codes.size


def test_a_coarse_measurement_gets_no_levels_for_its_small_steps():
    rng = np.random.default_rng(0)
    steps = rng.integers(200, size=50_000)
    # Most rows follow the size. The others have a class of their own step.
    is_own = rng.random(len(steps)) < 0.35
    y = np.where(is_own, rng.integers(4, size=200)[steps], steps // 50)
    assert not act_as_codes(1.0 * steps, y)
    assert act_as_codes(1.0 * rng.permutation(200)[steps], y)


MOMENT = datetime(2024, 9, 12, 4, 29)


@pytest.mark.parametrize(
    "cell",
    [
        "2024-09-12 04:29:00 UTC",
        "Thu, 12 Sep 2024 06:29:00 +0200",
        "Thu Sep 12 2024 05:29:00 GMT+0100",
        "September 12th, 2024 at 4:29 am",
        "12-SEP-24 04:29",
        "2024/9/12 4:29\u202fAM",
        "12/Sep/2024:04:29:00",
        "2024年9月12日 04:29",
        "20240912T042900",
        "2024-09-12 04:29 IST",
    ],
)
def test_a_date_in_any_spelling(cell):
    reader, table = learn([cell, "2000-01-01"] * 2)
    assert reader.kinds["x"] == "date"
    days = (MOMENT - datetime(1970, 1, 1)).total_seconds() / 86_400
    assert own_numbers(table)[0, 0] == pytest.approx(days, abs=1e-9)


def test_dates_do_not_follow_the_locale():
    before = locale.setlocale(locale.LC_TIME)
    try:
        locale.setlocale(locale.LC_TIME, "de_DE.UTF-8")
    except locale.Error:
        pytest.skip("There is no German locale.")
    try:
        assert own_numbers(learn(["05 Mar 1970", "02 May 1970"])[1])[0, 0] == 63
    finally:
        locale.setlocale(locale.LC_TIME, before)


def test_times_of_day_periods_and_bare_years():
    assert_allclose(own_numbers(learn(["06:00 PM", "3am"])[1]), [[0.75], [0.125]])
    quarters = pd.period_range("1970Q1", periods=3, freq="Q")
    for cells in quarters, quarters.astype(str):
        assert_array_equal(own_numbers(learn(cells)[1])[:, 0], [0, 90, 181])
    mixed = own_numbers(
        learn(["1970-01-03", "1971", "1970-02", "may", "1970-01-04"])[1]
    )
    assert_array_equal(mixed[:, 0], [2, 365, 31, np.nan, 3])


@pytest.mark.parametrize(
    "spell", [lambda times: times, lambda times: times.astype(str)]
)
def test_a_zone_at_only_one_of_fit_and_prediction_is_an_error(spell):
    bare = pd.date_range("2024-01-01", periods=30, freq="7h")
    zoned = bare.tz_localize("Asia/Tokyo")
    for at_fit, later in (bare, zoned), (zoned, bare):
        with pytest.raises(ValueError, match=r"'x'.* had (a|no) time zone at fit"):
            read(learn(spell(at_fit))[0], spell(later))
    reader, _ = learn(spell(zoned))
    assert_allclose(read(reader, zoned.tz_convert("Europe/Paris")), read(reader, zoned))


@pytest.mark.parametrize("first_year", [1915, 1940, 1985])
def test_years_of_two_digits_read_as_the_full_dates(first_year):
    births = pd.date_range(f"{first_year}-01-20", periods=200, freq="100D")
    short = births.strftime("%d/%m/%y")
    for at_fit in short, births, [*short, "31/12/9999"]:
        reader, _ = learn(at_fit)
        assert_array_equal(read(reader, short), read(reader, births))
        assert np.all(np.diff(read(reader, short)) == 100)


TRUTHS = [
    ("N", "Y"),
    ("no", "yes"),
    (False, True),
    (0, 1),
    ("FALSE", "true"),
    (b"n", b"y"),
]


@pytest.mark.parametrize("at_fit", TRUTHS, ids=str)
def test_truth_values_in_any_spelling(at_fit):
    y = (Y[:60] > 0).astype(int)
    model = blend("forest").fit(beside_noise([at_fit[c] for c in y]), y)
    expected = model.predict_proba(beside_noise([at_fit[c] for c in y]))
    for later in TRUTHS:
        assert_allclose(
            model.predict_proba(beside_noise([later[c] for c in y])), expected
        )


def test_a_batch_that_has_lost_a_feature_warns():
    towns = np.array(["Ulm", "Pau", "Ely"])[Y]
    X = pd.DataFrame(
        {"size": AMOUNTS, "town": towns, "weight": [f"{v}kg" for v in NOISE]}
    )
    X["refund"] = np.where(np.arange(N) % 9 == 0, np.nan, NOISE)
    y = np.where(X.refund.isna(), 3, Y)
    model = blend("forest").fit(X, y)
    for name, lost in ("size", np.nan), ("town", "ULM-1"), ("weight", "3lb"):
        with pytest.warns(LostFeatureWarning, match=f"'{name}' has gaps") as caught:
            model.predict(X[:20].assign(**{name: lost}))
        assert len(caught) == 1
        model.predict(X[:1].assign(**{name: lost}))
    for label in range(4):
        model.predict(X[y == label])


def test_new_texts_and_levels_that_seldom_repeat_do_not_warn():
    X = pd.DataFrame({"note": [f"my case of {v} kg" for v in NOISE]})
    X["street"] = pd.Categorical([i - (i % 4 == 1) for i in range(N)])
    reader, _ = TableReader.learn(X[:300], Y[:300])
    assert reader.kinds == {"note": "text", "street": "category"}
    reader.read(X[300:])


@pytest.mark.parametrize("is_split", [False, True])
@pytest.mark.parametrize(
    "counter",
    [
        np.arange(N) + 1,
        np.arange(N) // 2 + 5000,
        np.append(np.arange(N - 9), [7] * 9),
        [f"T-{i:05}" for i in range(N)],
        [f"2024/A/{i}" for i in range(N)],
        [f"Order ref. no. {i}" for i in range(N)],
        [f"img_{i:04}.mp4" for i in range(N)],
        [17.5, *range(1, N)],
    ],
    ids=lambda cells: str(cells[1]),
)
def test_a_counter_is_ignored_whatever_its_name(counter, is_split):
    X, y = beside_noise(counter), np.sort(Y)
    if is_split:
        X, _, y, _ = train_test_split(X, y, random_state=0)
    assert TableReader.learn(X, y)[0].kinds["x"] == "ignored"


def test_a_counter_in_a_text_is_left_out():
    _, table = learn(
        [f"Order {i} from {('Ulm', 'Pau', 'Ely')[i % 3]}" for i in range(N)]
    )
    assert table.texts[:2, 0].tolist() == ["Order  from Ulm", "Order  from Pau"]


def test_measured_whole_numbers_are_no_counter():
    rng = np.random.default_rng(0)
    for size in 60, 200, 600, 2000, 10**4, 10**6:
        cells = rng.integers(size, size=N)
        assert learn(cells)[0].kinds["x"] == "number"
        assert learn(cells * (NOISE > 0))[0].kinds["x"] == "number"


def test_a_counter_is_kept_in_a_plain_array_or_if_it_is_all_there_is():
    X = beside_noise(range(N))
    for rows in X.to_numpy(), X.to_numpy().tolist(), X[["x"]].assign(same=1):
        assert next(iter(TableReader.learn(rows, Y)[0].kinds.values())) == "number"


@pytest.mark.parametrize("filled", [slice(7, 8), slice(0, 15), slice(-15, None)])
@pytest.mark.parametrize("value", [2.5, pd.Timestamp("2024-03-01")])
def test_a_feature_that_a_fold_lacks(filled, value):
    X = pd.DataFrame({"size": Y[:100] + NOISE[:100] / 9})
    X["rare"] = pd.Series(value, X.index[filled])
    assert blend().fit(X, Y[:100]).score(X, Y[:100]) > 0.95


@pytest.mark.parametrize("spell", [str, int])
def test_what_fits_whole_fits_in_folds(spell):
    scores = np.arange(220) % 11 + 1
    X, y = beside_noise(["refused", *map(spell, scores[1:])]), scores > 6
    assert cross_val_score(blend("forest"), X, y, cv=2, error_score="raise").min() > 0.9
    assert AbstainingClassifier(blend("forest"), cv=2).fit(X, y).coverage_ > 0.8


def test_an_arrow_table_of_a_polars_categorical():
    frame = pl.DataFrame({"x": [*"abc" * 19, None, "b", "c"]}, {"x": pl.Categorical})
    rule = AbstainingClassifier(blend("forest"), max_error=1, cv=2)
    assert rule.fit(pa.table(frame), Y[:60]).score(pa.table(frame), Y[:60]) > 0.95


def test_a_list_of_dicts():
    X = pd.DataFrame({"size": Y + NOISE / 9, "extra": np.where(Y, NOISE, np.nan)})[:90]
    rows = [row.dropna().to_dict() for _, row in X.iterrows()]
    model = blend().fit(rows, Y[:90])
    assert model.feature_names_in_.tolist() == ["size", "extra"]
    assert_allclose(model.predict_proba(rows), blend().fit(X, Y[:90]).predict_proba(X))
    assert model.predict([{"SIZE": 0}]) == [0]
    with pytest.raises(ValueError, match="Row 1 of X lacks the feature 'size'"):
        model.predict([{"size": 0}, {"extra": 1}])
    with pytest.raises(ValueError, match="single dict"):
        model.predict(rows[0])


TEXTS = [
    f"about my {('card', 'loan', 'refund')[c]}, no. {i}" for i, c in enumerate(Y[:90])
]


def test_a_number_among_texts():
    model = blend().fit(pd.Series([404, *TEXTS[1:]]), Y[:90])
    assert model.score(TEXTS, Y[:90]) == 1
    assert len(model.predict(pd.Series([404]))) == 1


def test_an_attachment_does_not_fill_the_vocabulary():
    blob = base64.encodebytes(np.random.default_rng(0).bytes(75_000)).decode()
    model = blend().fit([f"{TEXTS[0]} {blob}", *TEXTS[1:]], Y[:90])
    assert len(pickle.dumps(model)) < 1e6
    assert model.score(TEXTS, Y[:90]) == 1


def test_stated_kinds_overrule_the_guess():
    X = pd.DataFrame({"No": range(N), "zip": Y, "day": 20240101 + Y, "size": NOISE})
    X["name"] = np.array(["ann", "bob", "cy"])[Y]
    kinds = {"no": "number", 1: "category", "day": "date", "size": "ignored", 4: "text"}
    model = blend("linear", feature_kinds=kinds).fit(X, Y)
    assert [*model.feature_kinds_.values()] == [*kinds.values()]


@pytest.mark.parametrize(
    ("kinds", "message"),
    [
        ({"z": "number"}, r"names 'z', but the features are \['x', 'noise'\]"),
        ({2: "number"}, "names 2"),
        ({"x": "numeric"}, "must be one of 'number'"),
        ({"x": "text", 0: "category"}, "two kinds"),
        ({"x": "date"}, "gives 'x' as 'date', but none of its values, such as 'a',"),
        (["number"], "must be a dict"),
    ],
)
def test_bad_kinds(kinds, message):
    with pytest.raises((ValueError, TypeError), match=message):
        blend(feature_kinds=kinds).fit(beside_noise("abcabc"), Y[:6])


def test_the_model_says_why_a_feature_is_ignored_and_what_else_it_reads(capsys):
    X = beside_noise(range(90)).assign(
        dose=[f"{'<' * c}{v}" for c, v in zip(Y[:90] % 2, NOISE[:90], strict=True)]
    )
    html = blend("linear", verbose=1).fit(X, Y[:90])._repr_html_()
    printed = capsys.readouterr().err
    assert "Ignored (it counts the rows, or is a numbered id): x" in printed
    assert "Number (its units and stray words are levels): dose" in printed
    assert "it counts the rows" in html
