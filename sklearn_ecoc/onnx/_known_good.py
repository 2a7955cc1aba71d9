"""Which estimators of other packages convert rightly, and with which settings.

``tests/onnx_export/test_known_good.py`` runs them all in onnxruntime, for each output,
with two and with three classes.
"""

import inspect
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.feature_selection import SelectorMixin

from .._columns.stores.linear import LINEAR_MODELS
from .._inputs.wrapped.estimators import is_ours, unwrap
from .._runtime.types import Estimator
from ._graph import refusal

# Settings that only steer the fit, whose result the converters read.
_FIT_ONLY = {
    *("algorithm", "alpha", "alphas", "average", "bootstrap", "class_prior"),
    *("class_weight", "copy", "copy_X", "criterion", "cv", "Cs", "dual"),
    *("early_stopping", "fit_intercept", "fit_prior", "force_alpha", "gcv_mode"),
    *("hidden_layer_sizes", "interaction_cst", "l1_ratios", "learning_rate"),
    *("max_features", "memory", "monotonic_cst", "n_components", "oob_score"),
    *("penalty", "positive", "precompute", "priors", "random_state", "refit"),
    *("scoring", "selection", "shrinkage", "shrinking", "shuffle", "solver"),
    *("splitter", "store_covariance", "store_cv_results", "svd_solver", "verbose"),
    *("warm_start", "nesterovs_momentum", "use_legacy_attributes", "score_func"),
    *("verbose_feature_names_out", "param_grid", "threshold"),
    *("compute_score", "compute_inverse_components", "fit_path"),
    *(
        "power_iteration_normalizer",
        "keep_empty_features",
        "copy_X_train",
        "eigen_solver",
    ),
    "quantile_method",
}


class _Anything:
    def __contains__(self, value: Any) -> bool:
        return True


class _Numbers:
    def __contains__(self, value: Any) -> bool:
        return isinstance(value, Real) and not isinstance(value, bool)


_ANY = _Anything()
_KERNELS = {"kernel": ("linear", "poly", "rbf", "sigmoid"), "gamma": _ANY}
_SVC = _KERNELS | {"probability": _ANY, "decision_function_shape": _ANY}
_NEIGHBOURS = {"metric": ("euclidean", "manhattan", "cityblock", "minkowski", "cosine")}
_MLP = {"activation": ("identity", "logistic", "relu", "tanh")}
_WEIGHTING = {"norm": ("l1", "l2", None), "use_idf": _ANY, "smooth_idf": _ANY}
_WORDS = dict.fromkeys(["lowercase", "binary", "vocabulary", "dtype"], _ANY) | {
    "stop_words": _ANY,
    "ngram_range": ((1, 1), (1, 2)),
}
_BAGGING = {"estimator": _ANY, "bootstrap_features": _ANY}
_UNION = {"transformer_weights": _ANY}

#: For each estimator, the values that a setting may have. One that is not listed may
#: be its default, None or a number, or anything if it only steers the fit.
KNOWN_GOOD: dict[str, dict[str, Any]] = {
    **{
        name: {}
        for name in (
            *("ARDRegression", "BayesianRidge", "BernoulliNB", "CategoricalNB"),
            *("DecisionTreeClassifier", "DecisionTreeRegressor", "ElasticNet"),
            *("ElasticNetCV", "ExtraTreeClassifier", "ExtraTreeRegressor"),
            *("ExtraTreesClassifier", "ExtraTreesRegressor", "GaussianNB"),
            *("HuberRegressor", "Lars", "Lasso", "LassoCV", "LassoLars"),
            *("LinearDiscriminantAnalysis", "LinearRegression", "LogisticRegression"),
            *("LogisticRegressionCV", "MultinomialNB", "OrthogonalMatchingPursuit"),
            *("Perceptron", "PoissonRegressor", "QuantileRegressor"),
            *("QuadraticDiscriminantAnalysis", "RandomForestClassifier"),
            *("RandomForestRegressor", "Ridge", "RidgeCV", "RidgeClassifier"),
            *("RidgeClassifierCV", "TheilSenRegressor"),
            *("Binarizer", "GaussianRandomProjection"),
            *("SelectFdr", "SelectFpr", "SelectFwe", "SelectPercentile"),
            *("LarsCV", "LassoLarsCV", "LassoLarsIC"),
            *("KNNImputer", "QuantileTransformer"),
            *("TruncatedSVD", "VarianceThreshold"),
        )
    },
    "AdaBoostClassifier": {"estimator": _ANY},
    "AdaBoostRegressor": {"estimator": _ANY, "loss": _ANY},
    "BaggingClassifier": _BAGGING,
    "BaggingRegressor": _BAGGING,
    "CalibratedClassifierCV": {"estimator": _ANY, "ensemble": _ANY},
    "ComplementNB": {"norm": _ANY},
    "GaussianProcessRegressor": {"normalize_y": _ANY},
    "GradientBoostingClassifier": {},
    "GradientBoostingRegressor": {"loss": _ANY, "init": (None, "zero")},
    "HistGradientBoostingClassifier": {"categorical_features": _ANY},
    "HistGradientBoostingRegressor": {
        "categorical_features": _ANY,
        "loss": ("squared_error", "absolute_error", "quantile"),
    },
    "KNeighborsClassifier": _NEIGHBOURS,
    "KNeighborsRegressor": _NEIGHBOURS,
    "LinearSVC": {"loss": _ANY, "multi_class": _ANY},
    "LinearSVR": {"loss": _ANY},
    "MLPClassifier": _MLP,
    "MLPRegressor": _MLP,
    "NuSVC": _SVC,
    "NuSVR": _KERNELS,
    "OneVsRestClassifier": {"estimator": _ANY},
    "PassiveAggressiveRegressor": {"loss": _ANY},
    "PLSRegression": {"scale": _ANY},
    "RANSACRegressor": {"loss": _ANY},
    "SGDClassifier": {"loss": _ANY},
    "SGDRegressor": {"loss": _ANY},
    "StackingClassifier": {
        **dict.fromkeys(["estimators", "final_estimator", "passthrough"], _ANY),
        "stack_method": ("auto", "predict_proba", "decision_function"),
    },
    "StackingRegressor": dict.fromkeys(
        ["estimators", "final_estimator", "passthrough"], _ANY
    ),
    "SVC": _SVC,
    "SVR": _KERNELS,
    "TweedieRegressor": {"link": _ANY},
    "VotingClassifier": {"flatten_transform": (False,)}
    | dict.fromkeys(["estimators", "voting", "weights"], _ANY),
    "VotingRegressor": {"estimators": _ANY, "weights": _ANY},
    # Transformers, and what holds them.
    "ColumnTransformer": _UNION
    | dict.fromkeys(["transformers", "remainder", "force_int_remainder_cols"], _ANY),
    "CountVectorizer": _WORDS,
    "FeatureUnion": _UNION | {"transformer_list": _ANY},
    "FunctionTransformer": {"func": (None,)}
    | dict.fromkeys(
        ["accept_sparse", "check_inverse", "feature_names_out", "validate"], _ANY
    ),
    "GenericUnivariateSelect": {"mode": _ANY},
    "GridSearchCV": {"estimator": _ANY, "return_train_score": _ANY},
    "IncrementalPCA": {"whiten": _ANY},
    "KBinsDiscretizer": {
        "encode": ("ordinal", "onehot-dense"),
        "strategy": _ANY,
        "dtype": _ANY,
    },
    "KernelPCA": {
        "kernel": ("linear", "poly", "rbf", "sigmoid", "cosine"),
        "fit_inverse_transform": _ANY,
        "remove_zero_eig": _ANY,
    },
    "KNeighborsTransformer": _NEIGHBOURS | {"mode": _ANY},
    "MaxAbsScaler": {},
    "MinMaxScaler": {"feature_range": _ANY, "clip": _ANY},
    "NeighborhoodComponentsAnalysis": {"init": _ANY},
    "Normalizer": {"norm": ("l1", "l2")},
    "OneHotEncoder": {
        **dict.fromkeys(["categories", "drop", "sparse_output"], _ANY),
        "handle_unknown": ("error", "ignore"),
        "min_frequency": (None,),
        "max_categories": (None,),
    },
    "OrdinalEncoder": {
        "categories": _ANY,
        "min_frequency": (None,),
        "max_categories": (None,),
    },
    "PCA": {"whiten": _ANY},
    "Pipeline": {"steps": _ANY},
    "PolynomialFeatures": dict.fromkeys(
        ["interaction_only", "include_bias", "order"], _ANY
    ),
    "PowerTransformer": {"method": _ANY, "standardize": _ANY},
    "RFE": {"estimator": _ANY},
    "RFECV": {"estimator": _ANY},
    "RobustScaler": dict.fromkeys(
        ["with_centering", "with_scaling", "quantile_range", "unit_variance"], _ANY
    ),
    "SelectFromModel": {"estimator": _ANY},
    "SelectKBest": {"k": _ANY},
    "SimpleImputer": {"strategy": _ANY, "fill_value": _ANY},
    "StandardScaler": {"with_mean": _ANY, "with_std": _ANY},
    "TfidfTransformer": _WEIGHTING,
    "TfidfVectorizer": _WORDS | _WEIGHTING,
}

# The converters that give the decision function when an ensemble asks for raw scores.
_GIVE_RAW_SCORES = {
    *("GradientBoostingClassifier", "HistGradientBoostingClassifier"),
    *(kind.__name__ for kind in LINEAR_MODELS),
}
# Without probabilities, these give a margin for each class even if they are not asked.
_GIVE_MARGINS = ("Perceptron", "SGDClassifier")
# Their probabilities can be exactly 0.
_GIVE_ZEROS = (
    *("DecisionTreeClassifier", "ExtraTreeClassifier"),
    *("KNeighborsClassifier", "SGDClassifier"),
)
# In float64 these converters fail, give an ensemble a type that it does not expect, or
# put a value that equals a threshold on the wrong side.
_FLOAT32_ONLY = {
    *("AdaBoostClassifier", "AdaBoostRegressor", "Binarizer", "CategoricalNB"),
    *("DecisionTreeClassifier", "DecisionTreeRegressor", "ExtraTreeClassifier"),
    *("ExtraTreeRegressor", "HistGradientBoostingClassifier"),
    *("HistGradientBoostingRegressor", "KBinsDiscretizer", "KNNImputer", "NuSVR"),
    *("PolynomialFeatures", "PowerTransformer", "SimpleImputer", "SVR"),
}


def check_known_good(model: Estimator) -> None:
    """Refuse an estimator unless it and all its parts are known to convert rightly."""
    for part in all_parts(model):
        if not (is_ours(part) and is_classifier(part)):
            _check_settings(part)
            _check_fitted_state(part)


def check_ensembles_around(member: Estimator, estimators: list[Estimator]) -> None:
    """Check those of the estimators in a conversion that hold one of ours."""
    for estimator in estimators:
        is_ensemble = hasattr(estimator, "estimators_") or hasattr(
            estimator, "calibrated_classifiers_"
        )
        if is_ensemble and any(part is member for part in all_parts(estimator)):
            check_known_good(estimator)


def check_answers(model: Estimator) -> None:
    """Refuse a classifier unless skl2onnx alone gives its labels and its scores."""
    _, last = unwrap(model)
    for method in [] if is_ours(last) else _answering_methods(last):
        if not _gives(last, method):
            raise refusal(
                f"The {method} of this {type(last).__name__} on its own",
                "Make it the estimator of one of this package's classifiers.",
            )


def needs_float32(model: Estimator) -> bool:
    # Without an intercept a linear model holds a plain 0.0, which fails in float64 too.
    return any(
        type(part).__name__ in _FLOAT32_ONLY
        or type(getattr(part, "intercept_", None)) is float
        for part in all_parts(model)
    )


def check_transforms(step: Estimator) -> None:
    """The converter of an estimator that can also predict gives its predictions."""
    if hasattr(step, "predict") and not isinstance(step, SelectorMixin):
        raise refusal(f"{type(step).__name__} as a transformer")


def all_parts(model: Estimator) -> Iterator[Estimator]:
    """The model, and at any depth the fitted estimators that skl2onnx converts."""
    yield model
    for part in [] if is_ours(model) else _parts(model):
        if part is not None and not isinstance(part, str):
            yield from all_parts(part)


def _parts(model: Estimator) -> list[Estimator]:
    for name in ("steps", "transformers_", "transformer_list"):
        if hasattr(model, name):
            return [entry[1] for entry in getattr(model, name)]
    if hasattr(model, "best_estimator_"):
        return [model.best_estimator_]
    if hasattr(model, "calibrated_classifiers_"):
        return [fold.estimator for fold in model.calibrated_classifiers_]
    members = getattr(model, "estimators_", [])
    members = members.ravel() if isinstance(members, np.ndarray) else members
    return [*members, getattr(model, "final_estimator_", None)]


def _check_settings(model: Estimator) -> None:
    kind = type(model)
    if not kind.__module__.startswith("sklearn.") or kind.__name__ not in KNOWN_GOOD:
        raise refusal(kind.__name__, "No converter is known to be right for it here.")
    listed = KNOWN_GOOD[kind.__name__]
    for name, parameter in inspect.signature(kind).parameters.items():
        value = getattr(model, name)
        if name in listed:
            is_good = value in listed[name]
        else:
            is_default = repr(value) == repr(parameter.default)
            is_good = (
                is_default or name in _FIT_ONLY or value is None or value in _Numbers()
            )
        if not is_good:
            raise refusal(
                f"{kind.__name__}({name}={value!r})",
                "Its converter is not known to be right for that setting.",
            )


def _check_fitted_state(model: Estimator) -> None:
    name = type(model).__name__
    if name in ("Pipeline", "ColumnTransformer", "FeatureUnion"):
        for step in _parts(model)[: -1 if name == "Pipeline" else None]:
            check_transforms(step)
    if np.any(getattr(model, "is_categorical_", None)):
        raise refusal(f"{name} with categorical_features", "Encode them first.")
    if hasattr(model, "tree_") and _has_learned_gaps(model.tree_):
        raise refusal(
            f"This {name}, which was fitted on missing values,",
            "Impute them, or make the tree or forest itself the estimator of one of "
            "this package's classifiers.",
        )
    if name == "SimpleImputer" and any(value != value for value in model.statistics_):
        raise refusal(f"{name} with an empty feature", "Set keep_empty_features=True.")
    if name == "QuadraticDiscriminantAnalysis" and _is_collinear(model):
        raise refusal(f"{name} on collinear features", "Raise its reg_param.")
    if name.endswith("Vectorizer") and model.ngram_range != (1, 1):
        words = {word for term in model.vocabulary_ for word in term.split()}
        if model.stop_words or not words <= set(model.vocabulary_):
            raise refusal(f"{name} with bigrams and words left out of its vocabulary")
    for member, method in _asked_members(model):
        if not _gives(member, method, model):
            held = type(member).__name__
            if (last := unwrap(member)[1]) is not member:
                held += f" around {type(last).__name__}"
            raise refusal(f"{name} on the {method} of {held}")


def _is_collinear(model: Estimator) -> bool:
    """Whether some class varies so little in a direction that rounding decides."""
    step = np.finfo(np.float32).eps
    return any(s.min() < min(model.tol, step * s.max()) for s in model.scalings_)


def _has_learned_gaps(tree: Estimator) -> bool:
    """A tree that saw no gaps sends them to each split's larger side."""
    splits = tree.children_left >= 0
    left, right = (
        tree.n_node_samples[children[splits]]
        for children in (tree.children_left, tree.children_right)
    )
    is_learned = (tree.missing_go_to_left[splits] != (left > right)) & (left != right)
    return bool(is_learned.any() or np.isinf(tree.threshold).any())


def _first_method(model: Estimator, *methods: str) -> list[str]:
    return [method for method in methods if hasattr(model, method)][:1]


def _answering_methods(model: Estimator) -> list[str]:
    return [*_first_method(model, "predict_proba", "decision_function"), "predict"]


def _asked_members(model: Estimator) -> list[tuple[Estimator, str]]:
    """An ensemble's members, each with the methods that Python calls on it."""
    name, members = type(model).__name__, [p for p in _parts(model) if p is not None]
    if name == "StackingClassifier":
        methods = [method for method in model.stack_method_ if method != "drop"]
        final = model.final_estimator_
        return [
            *zip(model.estimators_, methods, strict=True),
            *((final, method) for method in _answering_methods(final)),
        ]
    if name == "OneVsRestClassifier":
        return [(m, method) for m in members for method in _answering_methods(m)]
    is_soft = getattr(model, "voting", None) == "soft"
    preferred = {
        "AdaBoostClassifier": ["predict"],
        "BaggingClassifier": ["predict_proba", "predict"],
        "CalibratedClassifierCV": ["decision_function", "predict_proba"],
        "VotingClassifier": ["predict_proba" if is_soft else "predict"],
    }.get(name, [])
    return [(m, method) for m in members for method in _first_method(m, *preferred)]


def _gives(member: Estimator, method: str, ensemble: Estimator = None) -> bool:
    """Whether skl2onnx, alone or in the ensemble, gets what the method gives."""
    holder, last = type(ensemble).__name__, unwrap(member)[1]
    if holder in ("BaggingClassifier", "CalibratedClassifierCV") and (
        method == "predict" or len(last.classes_) != len(ensemble.classes_)
    ):
        return False
    if method == "predict":
        # A stack's converter hands on a member's scores in place of its label.
        is_stacked = _is_stacked(member, ensemble)
        return ensemble is None or (_best_score_is_label(last) and not is_stacked)
    if method == "predict_proba":
        is_calibration = holder == "CalibratedClassifierCV"
        if is_calibration and type(member).__name__ == "ExtraTreesClassifier":
            return False
        return _gives_probabilities(last)
    return _gives_margins(member, ensemble)


def _is_stacked(member: Estimator, ensemble: Estimator) -> bool:
    return (
        hasattr(ensemble, "stack_method_") and member is not ensemble.final_estimator_
    )


def _best_score_is_label(model: Estimator) -> bool:
    """Ensembles' converters do not read a member's label, but take its best score."""
    if is_ours(model):
        has_costs = getattr(model, "cost_matrix", None) is not None
        return not (has_costs or hasattr(model, "reject_label"))
    name = type(model).__name__
    if hasattr(model, "predict_proba"):
        # Clipped probabilities tie where the margins, which decide, do not.
        clips = getattr(model, "loss", None) == "modified_huber"
        return name not in ("SVC", "NuSVC") and not (clips and len(model.classes_) > 2)
    return name in (*_GIVE_MARGINS, "VotingClassifier")


def _gives_probabilities(model: Estimator) -> bool:
    name, is_binary = type(model).__name__, len(model.classes_) == 2
    if name == "LinearDiscriminantAnalysis":
        # Its converter doubles the log-odds of two classes.
        return not is_binary
    if name.startswith("LogisticRegression") and hasattr(model, "multi_class"):
        # Where that setting exists, the converter takes this solver for one-vs-rest.
        return is_binary or model.solver != "newton-cholesky"
    if name == "OneVsRestClassifier" and not is_binary:
        # Its converter divides by 0 if no member claims a row.
        return not any(type(p).__name__ in _GIVE_ZEROS for p in all_parts(model))
    return True


def _gives_margins(member: Estimator, ensemble: Estimator) -> bool:
    name, holder = type(member).__name__, type(ensemble).__name__
    is_binary = len(member.classes_) == 2
    if holder == "CalibratedClassifierCV" and name in ("SVC", "NuSVC"):
        return member.decision_function_shape == "ovr" and not hasattr(
            member, "predict_proba"
        )
    if holder == "CalibratedClassifierCV" or _is_stacked(member, ensemble):
        # These ask for raw scores. A stack's converter takes two for two classes.
        is_doubled = is_binary and holder == "StackingClassifier"
        return not is_doubled and (is_ours(member) or name in _GIVE_RAW_SCORES)
    if holder == "OneVsRestClassifier":
        # Its converter scales margins as if they were probabilities.
        return False
    return (
        is_ours(member)
        or name in (*_GIVE_MARGINS, "StackingClassifier")
        or (name in _GIVE_RAW_SCORES and not is_binary)
    )
