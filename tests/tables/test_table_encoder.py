"""The reader as a transformer, in front of the classifiers that wrap an estimator."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer

from sklearn_ecoc import (
    CoverageCountProbaClassifier,
    LossDecodedClassifier,
    OutputCodeClassifier,
    ReweightedArgmax,
    TableEncoder,
)
from sklearn_ecoc.onnx import export


@pytest.mark.parametrize(
    "wrap",
    [
        OutputCodeClassifier,
        LossDecodedClassifier,
        CoverageCountProbaClassifier,
        ReweightedArgmax,
    ],
)
def test_a_raw_table_in_a_search(wrap, customers, y):
    X = customers.assign(price=[f"${10**c + i / 100:,.2f}" for i, c in enumerate(y)])
    pipeline = make_pipeline(TableEncoder(), wrap(LogisticRegression(C=10)))
    grid = {"tableencoder__sparse_output": [True, False]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(X, y)
    assert search.best_score_ > 0.7
    assert_array_equal(search.predict(X.iloc[:, ::-1]), search.predict(X))


def test_inside_a_rule_the_features_may_come_in_any_order(customers, y):
    rule = ReweightedArgmax(make_pipeline(TableEncoder(), RidgeClassifier()), cv=2)
    expected = rule.fit(customers, y).decision_function(customers)
    assert_allclose(rule.decision_function(customers.iloc[:, :0:-1]), expected)


@pytest.mark.parametrize("name", ["city", "amount", "joined"])
@pytest.mark.parametrize("estimator", [LogisticRegression(), RidgeClassifier()])
def test_an_error_on_a_raw_table_points_to_the_encoder(customers, y, name, estimator):
    X = customers.astype({"joined": "datetime64[s]"})[["age", name]]
    with pytest.raises((ValueError, TypeError)) as caught:
        ReweightedArgmax(LossDecodedClassifier(estimator)).fit(X, y)
    assert sum("TableEncoder" in note for note in caught.value.__notes__) == 1


def test_the_output_is_sparse_for_text_or_a_large_category(customers):
    plain = customers.drop(columns="note")
    large = pd.DataFrame({"shop": pd.Categorical(np.arange(99) % 33)})
    assert isinstance(TableEncoder().fit_transform(plain), np.ndarray)
    for X in customers, large, sparse.eye_array(4):
        assert sparse.issparse(TableEncoder().fit_transform(X))
    assert TableEncoder(sparse_output=False).fit_transform(large).shape == (99, 33)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_each_name_says_what_its_column_holds(customers, y, is_sparse):
    encoder = TableEncoder(sparse_output=is_sparse).fit(customers, y)
    names = encoder.get_feature_names_out()
    found = pd.DataFrame(
        sparse.csr_array(encoder.transform(customers)).toarray(), columns=names
    )
    assert found.columns.is_unique
    assert {name.split("_")[0] for name in names} == set(customers) - {"code"}
    assert_array_equal(found["city_paris"] > 0, customers.city == "Paris")
    assert_array_equal(found["amount_missing"] > 0, customers.amount.isna())
    assert found["age"].corr(customers.age) > 0.98
    if is_sparse:
        assert_array_equal(
            found["note_word_late"] > 0, customers.note.str.contains("late")
        )
    assert found.abs().max().max() < 10


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frame_as_output_is_dense(customers, library):
    found = TableEncoder().set_output(transform=library).fit_transform(customers)
    assert type(found).__module__.startswith(library)
    assert sum(name.startswith("note_svd") for name in found.columns) == 32


def test_splines_are_those_of_scikit_learn():
    X = np.random.default_rng(0).lognormal(size=(200, 1))
    found = TableEncoder(sparse_output=True).fit_transform(X).toarray()
    splines = SplineTransformer(9, 1, knots="quantile").fit_transform(found[:, :1])
    assert_allclose(found[:, 1:] / found[:, 1:].max(), splines, atol=1e-5)


def test_a_continuous_target_is_not_used(customers):
    found = TableEncoder().fit_transform(customers, np.linspace(0, 1, 60))
    assert (found != TableEncoder().fit_transform(customers)).nnz == 0


def test_it_needs_no_pandas(tmp_path):
    (tmp_path / "pandas.py").write_text("raise ModuleNotFoundError")
    program = (
        "import sklearn_ecoc as e; "
        "print(e.TableEncoder().fit([['5 Mar 2024'], ['2020']]).feature_kinds_)"
    )
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path)
    assert b"'date'" in output


def test_export_refuses_it_by_name(iris):
    model = make_pipeline(TableEncoder(), LossDecodedClassifier(RidgeClassifier()))
    with pytest.raises(NotImplementedError, match="TableEncoder cannot be converted"):
        export(model.fit(*iris), iris[0])


def test_names_are_distinct():
    X = pd.DataFrame({"a": ["b", "c"] * 3, "a_b": range(6)})
    assert sorted(TableEncoder().fit(X).get_feature_names_out()) == [
        "a_b",
        "a_b~1",
        "a_c",
    ]


def test_a_series_of_vectors_is_one_feature():
    vectors = pd.Series(list(np.eye(4)))
    assert TableEncoder().fit(vectors).feature_kinds_ == {0: "vector"}
