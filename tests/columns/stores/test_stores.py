"""Every store reads any of its columns, and can be cut and joined."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression, RidgeClassifier, SGDClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from sklearn_ecoc import LossDecodedClassifier
from sklearn_ecoc._columns.margin import margin

ESTIMATORS = [
    RidgeClassifier(),
    LinearRegression(),
    SGDClassifier(),
    SVC(),
    SVC(kernel="precomputed"),
    GaussianNB(),
    MultinomialNB(),
    KNeighborsClassifier(),
    DecisionTreeClassifier(),
]


@pytest.fixture(params=ESTIMATORS, ids=repr)
def fitted(request, blobs):
    """A store of ten columns, an X for it, and the margins of the whole model."""
    X, y = np.abs(blobs[0]), blobs[1]
    X = X @ X.T if getattr(request.param, "kernel", None) == "precomputed" else X
    model = LossDecodedClassifier(request.param, random_state=0).fit(X, y)
    return model._columns_.store, X, model.margins(X)


def test_a_store_reads_and_keeps_any_of_its_columns(fitted):
    store, X, margins = fitted
    columns = np.array([7, 0, 4])
    assert_allclose(store.margins(X, columns), margins[:, columns], atol=1e-9)
    cut = store.take(columns)
    assert (len(cut), len(store)) == (3, 10)
    assert cut.estimator(0).get_params() == store.estimator(7).get_params()
    if not getattr(store, "kernel_columns", None):
        assert_allclose(
            margin(cut.estimator(2), X, cut.bound), margins[:, 4], atol=1e-8
        )


def test_joined_stores_act_as_one(fitted):
    store, X, margins = fitted
    joined = store.take(np.arange(6, 10)).join(store.take(np.arange(6)))
    expected = np.roll(margins, 4, axis=1)
    assert_allclose(joined.margins(X), expected, atol=1e-9)
    for columns in ([9, 1, 5], [3, 0], [8, 4]):
        cut = joined.take(np.array(columns))
        assert_allclose(cut.margins(X), expected[:, columns], atol=1e-9)
        assert_array_equal(cut.bits(X, cut.margins(X)), np.sign(expected[:, columns]))
