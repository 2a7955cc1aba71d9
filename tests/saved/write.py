"""Save one of everything that a user could save: ``python tests/saved/write.py 4``.

The argument is the number of the format that the installed package writes. The files
of a released format never change.
"""

import gzip
import pickle
import sys
import zipfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import sklearn
import skops.io
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    RidgeClassifier,
    SGDClassifier,
)
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import sklearn_ecoc as ecoc
from sklearn_ecoc import descriptive, inspection, metrics

# A square X serves as a precomputed kernel too.
_rng = np.random.RandomState(0)
y = np.arange(24) % 4
_features = _rng.rand(24, 3) + np.eye(4, 3)[y]
X, X_NEW = _features @ _features.T, 2 * _rng.rand(6, 3) @ _features.T

_words = np.array(["red fox", "lost card", "late train", "cold tea"])
TEXTS = [f"we saw the {_words[c]} on day {i} again" for i, c in enumerate(y)]
TABLE = pd.DataFrame(
    {
        "amount": np.where(np.arange(24) % 5, np.exp(3 * _features[:, 0]), np.nan),
        "colour": np.array(["red", "Green", "green", None])[y],
        "day": [f"2024-0{c + 1}-{i + 1:02}" for i, c in enumerate(y)],
        "note": TEXTS,
        "constant": 1,
    }
)
MESSY = TABLE.assign(
    price=[f"{'<' * (i % 3 == 0)}${1000 * i + 0.5:,.2f}" for i in range(24)],
    born=[f"{i + 1:02}/03/{70 + i}" for i in range(24)],
    wait=pd.to_timedelta(y, "h"),
    tags=[_words[c].split() for c in y],
    vector=list(_features),
    id=range(24),
    token=[f"{i * 7919:x}z{i}" for i in range(24)],
)

METHODS = ("predict", "decision_function", "predict_proba", "margins", "transform")
ATTRIBUTES = (
    *("classes_", "code_book_", "coef_", "intercept_", "feature_importances_"),
    *("coverage_counts_", "weights_", "n_features_in_", "auc_matrix", "code_book"),
    *("probabilities", "actions_", "threshold_", "subclass_centers_", "pairs_", "risk"),
    *("findings", "reasons"),
)


def observe(item):
    """What a program can see of an object, as a dict of arrays."""
    if hasattr(item, "_asdict"):
        return {name: np.array(repr(value)) for name, value in item._asdict().items()}
    if isinstance(item, Sequence):
        return {str(i): column.predict(X_NEW) for i, column in enumerate(item)}
    if hasattr(item, "__name__"):
        return {"name": np.array(item.__name__)}
    if callable(item):
        is_for_classes = isinstance(
            item, metrics.MulticlassAUCScorer | metrics.CostScorer
        )
        model = GaussianNB() if is_for_classes else KMeans(4, init=X[:4])
        return {
            "score": np.array(item(model.fit(X, y), X, y)),
            "request": np.array(repr(item.get_metadata_routing())),
        }
    if hasattr(item, "rules_"):
        return {"rules": np.array([str(rule) for rule in item.rules_])}
    if hasattr(item, "subgroups_") and not hasattr(item, "classes_"):
        return {"transform": item.transform(X_NEW)}
    if hasattr(item, "sparse_output"):
        encoded = sparse.csr_array(item.transform(MESSY)).toarray()
        return {"transform": encoded, "names": item.get_feature_names_out().astype(str)}
    if isinstance(item, BaseEstimator) and not hasattr(item, "classes_"):
        return {"predict": clone(item).fit(X, y).predict(X_NEW)}
    rows, seen = X_NEW, {}
    if isinstance(item, ecoc.BlendedClassifier):
        rows = {1: TEXTS, TABLE.shape[1]: TABLE}.get(item.n_features_in_, X_NEW)
        seen = {name: np.array(column) for name, column in item.report_.items()}
        seen["kinds"] = np.array(list(item.feature_kinds_.values()))
    seen |= {m: getattr(item, m)(rows) for m in METHODS if hasattr(item, m)}
    return seen | {
        a: np.array(getattr(item, a)) for a in ATTRIBUTES if hasattr(item, a)
    }


def classifiers():
    tree, bayes = DecisionTreeClassifier(random_state=0), GaussianNB()
    for estimator in (
        *(LogisticRegression(), RidgeClassifier(), SGDClassifier(random_state=0)),
        *(SVC(), SVC(gamma=1), SVC(kernel="precomputed")),
        *(bayes, MultinomialNB(), KNeighborsClassifier(3, algorithm="brute"), tree),
    ):
        yield ecoc.LossDecodedClassifier(estimator).fit(X, y)
    noisy = np.tile(X, (5, 1)) + np.random.RandomState(0).rand(120, 24)
    yield ecoc.LossDecodedClassifier(LinearRegression()).fit(noisy, np.tile(y, 5))
    yield ecoc.LossDecodedClassifier(MultinomialNB()).partial_fit(X[:2], y[:2], y)
    yield ecoc.CoupledProbaClassifier(LogisticRegression(), calibrate=False).fit(X, y)
    yield ecoc.LossDecodedClassifier(tree, warm_start=True).fit(X, y)
    yield ecoc.LossDecodedClassifier(RidgeClassifier(), code="tree").fit(X, y)
    yield ecoc.LossDecodedClassifier(LogisticRegression()).fit(sparse.csr_array(X), y)
    yield ecoc.SubclassCodeClassifier(min_subclass_size=2, random_state=0).fit(X, y)
    costs = {true: {a: abs(true - a) for a in range(4)} | {9: 0.5} for true in range(4)}
    yield ecoc.MinimumCostClassifier(bayes, cost_matrix=costs).fit(X, y)
    yield ecoc.AbstainingClassifier(bayes, max_error=0.6).fit(X, y)
    yield ecoc.CoupledProbaClassifier(tree, calibrate=False).fit(X, y)
    yield ecoc.ReweightedArgmax(SVC(kernel="precomputed")).fit(X, y)
    yield ecoc.ReweightedArgmax(FrozenEstimator(GaussianNB().fit(X, y))).fit(X, y)
    yield ecoc.ReweightedArgmax(ecoc.LossDecodedClassifier(bayes)).fit(X, y)
    for name in ecoc.__all__:
        wrap = getattr(ecoc, name)
        if isinstance(wrap, type) and not hasattr(wrap, "feature_kinds_"):
            seed = {"random_state": 0} if hasattr(wrap(tree), "random_state") else {}
            yield wrap(bayes, **seed)
            for estimator in (bayes, tree, RidgeClassifier()):
                # The first class has no weight, which makes some columns constant.
                if name != "MinimumCostClassifier" or hasattr(
                    estimator, "predict_proba"
                ):
                    yield wrap(estimator, **seed).fit(X, y, sample_weight=1.0 * y)


def stores():
    """Those that the classifiers above do not reach."""
    wide = ecoc.SubclassCodeClassifier(min_subclass_size=2, random_state=0)
    yield make_pipeline(PolynomialFeatures(), wide).fit(X, y)
    # A warm start joins the old columns to those of a new class.
    joined = ecoc.LossDecodedClassifier(GaussianNB(), warm_start=True)
    yield joined.fit(X[y < 3], y[y < 3]).fit(X, y)


def blends():
    blend = partial(ecoc.BlendedClassifier, cv=2, random_state=0)
    yield blend()
    yield blend().fit(TABLE, y, sample_weight=1.0 * y)
    yield blend().fit(TEXTS, y)
    yield blend(class_weight="balanced").fit(sparse.csr_array(X), y)
    # One at a time, since a member that is not kept is not saved.
    for name in ("subclasses", "forest", "boosting", "linear", "margin_boosting"):
        yield blend([name]).fit(TABLE, y)
    yield blend(["boosting"]).fit(TABLE, pd.Categorical(y, [1, 0, 2, 3], ordered=True))
    hashed = HashingVectorizer(n_features=16)
    yield blend(["vectors"], text_encoder=hashed).fit(TABLE, y)
    for estimator in (GaussianNB(), RidgeClassifier()):
        yield blend([("given", estimator)]).fit(X, y)


def encoders():
    for is_sparse in (False, True):
        kinds = {"colour": "ignored"} if is_sparse else None
        yield ecoc.TableEncoder(feature_kinds=kinds, sparse_output=is_sparse).fit(
            MESSY, y
        )


def other_objects():
    model = ecoc.LossDecodedClassifier(RidgeClassifier()).fit(X, y, 1.0 * y)
    yield from (model.estimators_, model.estimators_[0])
    yield ecoc.LossDecodedClassifier(GaussianNB()).fit(X, y).estimators_

    for module in (ecoc.codes, ecoc.decoding, descriptive, inspection, metrics):
        yield from (getattr(module, name) for name in module.__all__)
    yield metrics.MulticlassAUCScorer("ovr", "weighted")
    yield metrics.ClusteringFScorer(beta=2.0, noise_label=1)
    yield metrics.ClusteringFScorer(method="bcubed")
    yield metrics.ScatterScorer()
    yield metrics.CostScorer(np.arange(16).reshape(4, 4))
    with sklearn.config_context(enable_metadata_routing=True):
        scorer = metrics.RandIndexScorer().set_score_request(sample_weight="w")
    yield scorer

    subgroups = descriptive.SubgroupDiscovery(min_size=5).fit(X, y)
    rules = descriptive.AssociationRules().fit(_features > 0.8)
    yield from (subgroups, subgroups.subgroups_[0], rules)
    yield subgroups.subgroups_[0].conditions[0]
    means = descriptive.SubgroupDiscovery(quality="mean_shift", min_size=5)
    yield from (means.fit(X, X[:, 0]), means.subgroups_[0])
    yield descriptive.AssociationRules().fit([[1, 2], [1, 2], [3]]).rules_[0]
    yield metrics.pair_counts(y, y // 2)
    yield metrics.compare_multiclass_auc(y, X[:, :4], X[:, 4:8])
    yield inspection.explain_prediction(model, X[:1])
    yield inspection.explain_features(model, X[:1])
    yield inspection.bias_variance_decomposition(SVC(), X, y, X, y, n_rounds=2)
    yield inspection.assess(model, X, y, random_state=0)
    yield inspection.ExplanationDisplay(["size"], [0.5], "a", "b")
    yield inspection.AUCMatrixDisplay(np.eye(3))
    yield inspection.CodeBookDisplay(model.code_book_)
    yield inspection.SimplexDisplay(np.eye(3), [0, 1, 2])
    yield inspection.RiskCoverageDisplay([0.5, 1], [0, 0.1])
    yield inspection.ReliabilityDisplay([(None, [0.6], [0.5], [1.0])])


def everything():
    return [*classifiers(), *stores(), *blends(), *encoders(), *other_objects()]


def main(number, items):
    saved = [(item, observe(item)) for item in items]
    folder = Path(__file__).with_name(f"format-{number}-sklearn-{sklearn.__version__}")
    folder.mkdir()
    (folder / "pickle.gz").write_bytes(gzip.compress(pickle.dumps(saved)))
    joblib.dump(saved, folder / "joblib.gz")
    skops.io.dump(saved, folder / "skops.zip", compression=zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main(int(sys.argv[1]), everything())
