import sys
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.text import Text
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs, make_classification
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import roc_auc_score

from sklearn_ecoc import (
    AbstainingClassifier,
    LossDecodedClassifier,
    MinimumCostClassifier,
    ReweightedArgmax,
)
from sklearn_ecoc.inspection import (
    AUCMatrixDisplay,
    CodeBookDisplay,
    RiskCoverageDisplay,
    SimplexDisplay,
)

ASKING = {
    i: {j: 1.0 if j == 3 else 3.0 * abs(i - j) for j in range(4)} for i in range(3)
}
DISPLAYS = [AUCMatrixDisplay, CodeBookDisplay, SimplexDisplay]


@pytest.mark.parametrize("cls", DISPLAYS)
def test_labels_are_plain_text_on_the_given_axes(cls, iris):
    labels = ["$5_$10", "_hidden", r"$\bad{$"]
    X, y = iris[0], np.array(labels)[np.unique(iris[1], return_inverse=True)[1]]
    model = LossDecodedClassifier(LogisticRegression()).fit(X, y)
    figure, ax = plt.subplots()
    display = cls.from_estimator(model, X, y, ax=ax)
    figure.canvas.draw()
    assert display.ax_ is ax
    assert display.figure_ is figure
    texts = [text for text in figure.findobj(Text) if text.get_text() in labels]
    assert {text.get_text() for text in texts} == set(labels)
    assert not any(text.get_parse_math() for text in texts)
    assert display.plot().ax_ is not ax


@pytest.mark.parametrize("cls", DISPLAYS[:2])
@pytest.mark.parametrize("k", [3, 26, 100])
def test_every_class_is_named_and_no_names_overlap(cls, k):
    X, y = make_blobs(4 * k, centers=k, random_state=0)
    code = "ovo" if cls is CodeBookDisplay and k < 100 else "ovr"
    model = LossDecodedClassifier(RidgeClassifier(), code=code).fit(X, y)
    display = cls.from_estimator(model, X, y)
    display.figure_.canvas.draw()
    boxes = [label.get_window_extent() for label in display.ax_.get_yticklabels()]
    assert len(boxes) == k
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    drawn, page = (
        display.figure_.get_tightbbox(),
        display.figure_.bbox_inches.padded(0.02),
    )
    assert all(page.contains(x, y) for x, y in drawn.corners())


def test_the_code_book_and_its_errors(iris):
    X, y = iris
    model = LossDecodedClassifier(RidgeClassifier()).fit(X, y)
    display = CodeBookDisplay.from_estimator(model)
    assert_array_equal(display.ax_.images[0].get_array(), model.code_book_)
    assert display.error_ax_ is None

    rows = y != "cat"
    error = 1 - model.estimators_[2].score(X[rows], y[rows] == "dog")
    (bars,) = CodeBookDisplay.from_estimator(model, X, y).error_ax_.patches
    assert_allclose(bars.get_data().values, [0, 0, error])
    with pytest.raises(ValueError, match="both X and y"):
        CodeBookDisplay.from_estimator(model, X)


def test_the_auc_matrix_follows_the_models_classes(blobs):
    X, y = blobs
    model = RidgeClassifier().fit(X, y)
    shown = AUCMatrixDisplay.from_estimator(model, X, y).im_.get_array()
    rows = np.isin(y, [1, 2])
    scores = model.decision_function(X[rows])
    assert shown[1, 2] == pytest.approx(roc_auc_score(y[rows] == 1, scores[:, 1]))


@pytest.mark.parametrize(
    "wrap",
    [
        ReweightedArgmax,
        lambda estimator: estimator,
        partial(MinimumCostClassifier, cost_matrix=ASKING),
    ],
)
def test_each_sample_lies_in_the_region_of_its_prediction(wrap):
    X, y = make_classification(
        300, n_classes=3, n_informative=4, weights=[0.7, 0.2], random_state=0
    )
    model = wrap(LogisticRegression()).fit(X, y)
    display = SimplexDisplay.from_estimator(model, X, y)
    for true, scatter in enumerate(display.scatters_):
        inside = [
            r.get_path().contains_points(scatter.get_offsets())
            for r in display.regions_
        ]
        assert_array_equal(np.argmax(inside, axis=0), model.predict(X[y == true]))


def test_a_triangle_needs_three_classes_and_probabilities(blobs, iris):
    with pytest.raises(ValueError, match="exactly three classes, but the model has 5"):
        SimplexDisplay.from_estimator(LogisticRegression().fit(*blobs), *blobs)
    with pytest.raises(TypeError, match="CoupledProbaClassifier"):
        SimplexDisplay.from_estimator(RidgeClassifier().fit(*iris), *iris)
    by_row = MinimumCostClassifier(
        LogisticRegression(), cost_matrix=lambda X: np.ones((len(X), 3, 3))
    )
    with pytest.raises(ValueError, match="costs that differ by row"):
        SimplexDisplay.from_estimator(by_row.fit(*iris), *iris)


@pytest.mark.parametrize("cls", DISPLAYS)
def test_a_missing_matplotlib_is_named(cls, iris, monkeypatch):
    model = LossDecodedClassifier(LogisticRegression()).fit(*iris)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "matplotlib.pyplot", None)
        with pytest.raises(ImportError, match="pip install matplotlib"):
            cls.from_estimator(model, *iris)


def test_an_abstaining_rule_is_shown_on_its_curve_and_in_the_triangle():
    X, y = make_blobs(900, centers=3, cluster_std=1.2, random_state=0)
    model = AbstainingClassifier(LogisticRegression()).fit(X, y)
    answered = model.accepts(X)
    display = RiskCoverageDisplay.from_estimator(model, X, y)
    error = np.mean(model.predict(X)[answered] != y[answered])
    assert 0 < answered.mean() < 1
    assert_allclose(display.point_.get_xydata(), [[answered.mean(), error]])
    assert_allclose(
        display.line_.get_xydata()[-1], [1, 1 - model.estimator_.score(X, y)]
    )

    triangle = SimplexDisplay.from_estimator(model, X, y)
    points = triangle.scatters_[0].get_offsets()
    inside = [region.get_path().contains_points(points) for region in triangle.regions_]
    assert_array_equal(np.any(inside, axis=0), answered[y == 0])
