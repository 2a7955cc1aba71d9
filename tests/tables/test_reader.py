"""A table gives one result, however it is held, saved or headed."""

import io
import unicodedata

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pyarrow import csv
from scipy import sparse

from sklearn_ecoc import BlendedClassifier
from sklearn_ecoc._tables.reader import TableReader

KINDS = ["ignored", "number", "number", "category", "number", "date", "text"]
READERS = {"pandas": pd.read_csv, "polars": pl.read_csv, "arrow": csv.read_csv}


def saved(frame, **options):
    return frame.to_csv(**{"index": False} | options)


def with_dates(frame, form):
    return saved(frame.assign(joined=pd.to_datetime(frame.joined).dt.strftime(form)))


COPIES = {
    "clean": saved,
    "index": lambda X: saved(X, index=True),
    "reversed": lambda X: saved(X.iloc[:, ::-1]),
    "extra": lambda X: saved(X.assign(extra=None)),
    "header case": lambda X: saved(X.rename(columns=str.upper)),
    "header spaces": lambda X: saved(X.rename(columns=" {} ".format)),
    "level case": lambda X: saved(X.assign(city=X.city.str.upper() + " ")),
    "NA": lambda X: saved(X, na_rep="NA"),
    "accents apart": lambda X: unicodedata.normalize("NFD", saved(X)),
    "day first": lambda X: with_dates(X, "%d/%m/%Y"),
    "month first": lambda X: with_dates(X, "%m/%d/%Y"),
    "month name": lambda X: with_dates(X, "%d %b %Y"),
}


@pytest.fixture(params=READERS)
def read_csv(request):
    return lambda text: READERS[request.param](io.BytesIO(text.encode()))


@pytest.fixture(scope="module")
def reader(customers, y):
    return TableReader.learn(customers, y)[0]


def blend():
    return BlendedClassifier(estimators=["forest"], cv=2, random_state=0)


@pytest.fixture(scope="module")
def model(customers, y):
    return blend().fit(customers, y)


def assert_same(table, expected):
    assert_allclose(table.numbers, expected.numbers)
    assert_array_equal(table.codes, expected.codes)
    assert_array_equal(table.texts, expected.texts)


@pytest.mark.parametrize("copy", COPIES)
def test_a_saved_copy_reads_as_the_clean_table(customers, y, reader, read_csv, copy):
    X, clean = read_csv(COPIES[copy](customers)), reader.read(customers)
    assert_same(reader.read(X), clean)
    own = TableReader.learn(X, y)[1]
    assert_allclose(own.numbers, clean.numbers)
    assert_array_equal(own.texts, clean.texts)
    # Levels of one size are numbered by their spelling, so only the groups must agree.
    assert_array_equal(own.codes == own.codes.T, clean.codes == clean.codes.T)


def test_arrays_and_rows_read_as_frames_do(customers, y, reader):
    for X in customers.to_numpy(), customers.to_numpy().tolist():
        own = TableReader.learn(X, y)[0]
        assert own.kinds == dict(enumerate(KINDS))
        assert_same(own.read(X), reader.read(customers))
        with pytest.warns(UserWarning, match="same order"):
            assert_same(reader.read(X), reader.read(customers))


def test_one_row_with_gaps_reads_as_it_does_among_others(customers, reader, read_csv):
    X = read_csv(saved(customers[3:4]))  # It has no amount and no city.
    assert_same(reader.read(X), reader.read(customers)[3:4])


def test_the_model_predicts_alike_from_an_untidy_copy(customers, model, read_csv):
    assert model.feature_kinds_ == dict(zip(customers, KINDS, strict=True))
    untidy = customers.drop(columns="code").iloc[:, ::-1].rename(columns=str.title)
    X = read_csv(saved(untidy, index=True, na_rep="NA"))
    assert_allclose(model.predict_proba(X), model.predict_proba(customers))


def test_a_record_batch_is_read_by_its_names(customers, y, model):
    batch = pa.RecordBatch.from_pandas(customers.iloc[:, ::-1])
    assert_allclose(model.predict_proba(batch), model.predict_proba(customers))
    assert blend().fit(batch, y).feature_names_in_.tolist() == batch.schema.names


def test_a_saved_index_does_not_give_away_sorted_labels(y, read_csv):
    noise = pd.DataFrame({"noise": np.random.default_rng(0).random(len(y))})
    model = blend().fit(read_csv(saved(noise, index=True)), y)
    assert list(model.feature_kinds_.values()) == ["ignored", "number"]
    assert model.report_["accuracy"][-1] < 0.6


def test_an_empty_row_is_predicted_but_not_learned_from(customers, y, model, read_csv):
    X = read_csv(saved(customers) + ",,,,,,\n")
    probabilities = model.predict_proba(X)
    assert_allclose(probabilities[:-1], model.predict_proba(customers))
    assert probabilities[-1].sum() == pytest.approx(1)
    with pytest.raises(ValueError, match=r"NaN|missing"):
        blend().fit(X, [*y, np.nan])


def test_a_given_member_gets_the_training_header(customers, reader, read_csv):
    untidy = customers.iloc[:, ::-1].rename(columns=str.upper).assign(extra=1)
    X = reader.as_at_fit(read_csv(saved(untidy)))
    assert list(getattr(X, "column_names", X.columns)) == list(customers)
    assert_array_equal(X["age"], customers.age)


def test_a_missing_column_is_named(customers, reader, read_csv):
    with pytest.raises(ValueError, match=r"lacks the features \W*age"):
        reader.read(read_csv(saved(customers.drop(columns="age"))))


@pytest.mark.parametrize(
    ("at_fit", "later"),
    [(["ab", "AB"], ["ab", "x"]), (["ab", "AB"], ["Ab", "x"]), (["ab"], ["Ab", "AB"])],
)
def test_a_name_is_not_guessed_among_several_spellings(at_fit, later):
    X = pd.DataFrame(dict.fromkeys(at_fit, (1, 2)))
    with pytest.raises(ValueError, match="lacks the features"):
        TableReader.learn(X, np.arange(2))[0].read(
            pd.DataFrame([[1, 2]], columns=later)
        )


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (pd.DataFrame([[1, 2], [3, 4]], columns=["a", "a"]), "2 columns named 'a'"),
        (pa.table([[1, 2], [3, 4]], names=["a", "a"]), "2 columns named 'a'"),
        (pd.DataFrame({"a": []}), "at least one row"),
        (pl.DataFrame(), "at least one row"),
        (np.empty((0, 7)), "0 sample"),
        ([[1, 2], [3]], "differ in length"),
        ("one text", "single text"),
    ],
)
def test_what_is_no_table_is_refused(reader, X, message):
    with pytest.raises(ValueError, match=message):
        TableReader.learn(X, np.arange(2))[0]
    with pytest.raises(ValueError, match=message):
        reader.read(X)


def test_no_usable_feature_is_an_error(customers, y):
    with pytest.raises(ValueError, match=r"no usable feature.*code.*same"):
        blend().fit(customers[["code"]].assign(same=1), y)


@pytest.mark.parametrize("hold", [list, np.array, pd.Series, pl.Series, pa.array])
def test_a_sequence_of_texts_is_text_even_if_short(hold):
    reader = TableReader.learn(hold(["good", "bad", "12"]), np.arange(3))[0]
    assert reader.kinds == {0: "text"}
    assert reader.read(hold(["so so", None])).texts.tolist() == [["so so"], [""]]


@pytest.mark.parametrize(
    "hold", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array]
)
def test_sparse_numbers_stay_sparse(hold):
    dense = np.array([[0, 2], [3, 0]])
    reader = TableReader.learn(hold(dense), np.arange(2))[0]
    assert reader.kinds == {0: "number", 1: "number"}
    for X in hold(dense), dense:
        assert_array_equal(reader.read(X).sparse_numbers.toarray(), dense)
    with pytest.raises(ValueError, match=r"3 features.*expecting 2"):
        reader.read(hold(np.eye(3)))


def test_a_lone_missing_text_is_empty():
    reader = TableReader.learn(["good", "bad"], np.arange(2))[0]
    assert reader.read(pd.Series([np.nan])).texts.tolist() == [[""]]
