"""Reasons against a background, by word, behind TableEncoder, and as a picture."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import Pipeline
from imblearn.under_sampling import RandomUnderSampler
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from sklearn_ecoc import (
    BlendedClassifier,
    CoverageCountProbaClassifier,
    LossDecodedClassifier,
    OutputCodeClassifier,
    ReweightedArgmax,
    TableEncoder,
)
from sklearn_ecoc.inspection import ExplanationDisplay, explain_features

pytestmark = pytest.mark.usefixtures("few_trees")

_rng, _classes = np.random.default_rng(0), np.arange(150) % 3
Y = np.array(["<b>late</b>", "$x$", "paid"])[_classes]
TOPICS = np.array(["कार्ड", "fee", "loan"])[_classes]
FILLER = ["please", "my", "the", "today", "again", "help", "with", "about"]
X = pd.DataFrame(
    {
        "$size$": [f"{v:.2f} kg" for v in _rng.normal(_classes)],
        "note": [" ".join([*_rng.choice(FILLER, 4), f"{t}!"]) for t in TOPICS],
        "town": _rng.choice(["Ulm", "Pau"], 150),
    }
)
OWN = make_pipeline(
    make_column_transformer((CountVectorizer(), "note")), LogisticRegression()
)
MODELS = {
    "blend": BlendedClassifier(cv=2, random_state=0),
    "own member": BlendedClassifier([("own", OWN)], cv=2),
    "votes": make_pipeline(TableEncoder(), OutputCodeClassifier(LinearSVC())),
    "counts": make_pipeline(TableEncoder(), CoverageCountProbaClassifier(LinearSVC())),
    "search": GridSearchCV(
        make_pipeline(
            TableEncoder().set_output(transform="pandas"),
            StandardScaler(),
            LossDecodedClassifier(LinearSVC()),
        ),
        {},
        cv=2,
    ),
    "rule inside": make_pipeline(TableEncoder(), ReweightedArgmax(LinearSVC(), cv=2)),
    "rule outside": ReweightedArgmax(
        make_pipeline(TableEncoder(), LogisticRegression()), cv=2
    ),
}


def leads(model, rows, why, sample=0):
    scores = model.decision_function(rows)
    first, second = np.searchsorted(
        model.classes_, [why.predicted[sample], why.versus[sample]]
    )
    return scores[:, first] - scores[:, second]


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", MODELS)
def test_shapley_values_of_the_users_features_against_a_background(name):
    model, background = MODELS[name].fit(X, Y), X[1:5]
    why = explain_features(model, X[:1], background=background.iloc[:, ::-1])
    expected = np.zeros(3)
    for order in permutations(range(3)):
        rows = background.copy()
        for at in order:
            before = leads(model, rows, why).mean()
            rows.iloc[:, at] = X.iloc[0, at]
            expected[at] += (leads(model, rows, why).mean() - before) / 6
    assert why.feature_names.tolist() == list(X)
    assert_allclose(why.contributions[0], expected, atol=1e-4)
    assert_allclose(why.intercept, leads(model, background, why).mean(), atol=1e-4)


@pytest.mark.parametrize("hold", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_a_linear_model_gives_its_coefficients_times_the_distances_from_the_mean(hold):
    numbers = np.random.default_rng(0).normal(_classes[:, None], size=(150, 12))
    model = LogisticRegression().fit(hold(numbers), _classes)
    why = explain_features(model, hold(numbers[:4]), background=hold(numbers[4:9]))
    planes = model.coef_[why.predicted] - model.coef_[why.versus]
    expected = planes * (numbers[:4] - numbers[4:9].mean(axis=0))
    assert_allclose(sparse.csr_array(why.contributions).toarray(), expected, atol=1e-6)


@pytest.mark.parametrize("background", [None, X[5:8]], ids=["typical", "background"])
@pytest.mark.parametrize("name", ["blend", "own member", "rule inside"])
def test_a_texts_contribution_is_shared_among_its_words(name, background):
    model, rows = MODELS[name].fit(X, Y), X[1:4].assign(note=[*X.note[1:3], ""])
    whole = explain_features(model, rows, background=background)
    why = explain_features(model, rows, background=background, by_word=True)
    shares = pd.DataFrame(why.contributions.toarray(), columns=why.feature_names)
    assert_allclose(
        shares.filter(like="note").sum(axis=1), whole.contributions[:, 1], atol=1e-6
    )
    assert_allclose(shares["town"], whole.contributions[:, 2])
    assert_allclose(why.intercept, whole.intercept, atol=1e-6)
    assert shares.filter(like=": ")[:2].idxmax(axis=1).tolist() == [
        "note: fee",
        "note: loan",
    ]


def test_a_sequence_of_texts_names_whole_words_alone():
    model = BlendedClassifier(cv=2, random_state=0).fit(X.note, Y)
    why = explain_features(model, ["मेरा कार्ड, Please"], by_word=True)
    assert why.feature_names.tolist() == ["please", "कार्ड", "मेरा"]
    assert why.contributions.toarray().argmax() == 1


def test_the_display_shows_values_and_words_as_text():
    model = MODELS["rule inside"].fit(X, Y)
    display = ExplanationDisplay.from_estimator(model, X[1:2], max_features=20)
    labels = display.ax_.get_yticklabels()
    assert labels[0].get_text() == "note: fee"
    assert f"$size$ = {X.iloc[1, 0]}" in [label.get_text() for label in labels]
    assert not any(text.get_parse_math() for text in [*labels, display.ax_.title])
    shares = explain_features(model, X[1:2], by_word=True).contributions.data
    widths = [bar.get_width() for bar in display.bars_]
    assert_allclose(widths, sorted(shares[shares != 0], key=abs, reverse=True))
    assert (
        len(ExplanationDisplay.from_estimator(model, X[:1], max_features=2).bars_) == 2
    )
    with pytest.raises(ValueError, match="one sample, but X has 2"):
        ExplanationDisplay.from_estimator(model, X[:2])


def test_a_word_without_effect_gets_nothing_against_a_background():
    model = MODELS["rule inside"].fit(X, Y)
    why = explain_features(
        model, X[:1].assign(note="zzzz qqqq"), background=X[1:3], by_word=True
    )
    shares = dict(zip(why.feature_names, why.contributions.toarray()[0], strict=True))
    assert abs(shares["note: zzzz"]) < 1e-6 < abs(shares["note"])


def test_another_librarys_own_decisions_are_explained_with_gaps():
    numbers = np.random.default_rng(0).normal(_classes[:, None], size=(150, 2))
    numbers[::4, 0] = np.nan
    boosting = HistGradientBoostingClassifier(max_iter=5)
    model = FixedThresholdClassifier(boosting, threshold=0.3).fit(numbers, _classes > 1)
    why = explain_features(model, numbers, background=numbers[:2])
    assert why.predicted.tolist() == model.predict(numbers).tolist()
    with pytest.raises(TypeError, match="rows as background"):
        explain_features(model, numbers)
    with pytest.raises(ValueError, match="refuses the background"):
        explain_features(model, numbers, background=numbers[:, :1])


def test_the_display_shows_no_scaled_value():
    numbers = pd.DataFrame({"size": 100.0 + _classes})
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(numbers, Y)
    display = ExplanationDisplay.from_estimator(
        model, numbers[:1], background=numbers[:3]
    )
    assert display.reasons == ["size"]


@pytest.mark.parametrize("form", ["array", "dicts"])
def test_a_member_of_ones_own_is_explained_on_any_form_of_table(form):
    numbers = np.random.default_rng(0).normal(size=(150, 3)) + np.eye(3)[_classes]
    rows, own = numbers, LogisticRegression()
    if form == "dicts":
        rows = [dict(zip("abc", row, strict=True)) for row in numbers]
        own = make_pipeline(DictVectorizer(), own)
    model = BlendedClassifier([("own", own)], cv=2).fit(rows, _classes)
    sample, baseline = numbers[:1].copy(), numbers[:1].copy()
    baseline[0, 1] += 2
    if form == "dicts":
        sample, baseline = (
            [dict(zip("abc", r[0], strict=True))] for r in (sample, baseline)
        )
    why = explain_features(model, sample, background=baseline)
    change = model.predict_log_proba(sample) - model.predict_log_proba(baseline)
    expected = change[0, why.predicted[0]] - change[0, why.versus[0]]
    assert_allclose(why.contributions, [[0, expected, 0]], atol=1e-9)


def test_the_display_shows_the_values_of_an_array_and_its_gaps():
    numbers = np.column_stack([np.where(_classes, 2.5 * _classes, np.nan)] * 2)
    model = BlendedClassifier(["forest"], cv=2, random_state=0).fit(numbers, _classes)
    display = ExplanationDisplay.from_estimator(model, [[np.nan, 5.0]])
    assert sorted(display.reasons) == ["x0 = (gap)", "x1 = 5"]


def test_a_sampler_in_front_changes_neither_the_reasons_nor_their_names():
    numbers = pd.DataFrame(np.eye(3)[_classes], columns=["a", "b", "c"])
    steps = [("scale", StandardScaler()), ("sample", RandomUnderSampler())]
    model = Pipeline([*steps, ("model", LossDecodedClassifier(LinearSVC()))])
    why = explain_features(model.fit(numbers, Y), numbers[:2])
    expected = explain_features(model[-1], model[0].transform(numbers[:2]))
    assert_allclose(why.contributions, expected.contributions)
    assert why.feature_names.tolist() == ["a", "b", "c"]
