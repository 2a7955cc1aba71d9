"""LightGBM and XGBoost, through the trees of their published converters."""

from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from .._runtime.types import Estimator
from ._graph import DOUBLE, FLOAT, Graph, Tensor, refusal
from ._trees import leaf_sums

_BOOSTERS = {
    "lightgbm": ("LGBMClassifier", "LGBMRegressor"),
    "xgboost": ("XGBClassifier", "XGBRegressor"),
}
# The values known to be right, for the settings that change how trees are read.
_LIGHTGBM_SETTINGS = {
    "objective": ("binary", "multiclass", "regression", "regression_l1", "huber"),
    "boosting": ("gbdt", "dart", "goss"),
    "sigmoid": (1,),
    "linear_tree": (False,),
    "zero_as_missing": (False,),
    "reg_sqrt": (False,),
}
_XGBOOST_SETTINGS = {
    "objective": ("binary:logistic", "multi:softprob", "reg:squarederror"),
    "booster": (None, "gbtree"),
    "multi_strategy": (None, "one_output_per_tree"),
    "num_parallel_tree": (None, 1),
    "early_stopping_rounds": (None,),
}


def _package(model: Estimator) -> str:
    return type(model).__module__.partition(".")[0]


def is_booster(model: Estimator) -> bool:
    return type(model).__name__ in _BOOSTERS.get(_package(model), ())


def booster_scores(graph: Graph, model: Estimator) -> Tensor:
    """Raw scores: n x 1 for a regressor or two classes, and otherwise n x k.

    The published converters end in float32 probabilities, from which large log-odds
    cannot be recovered. So only their trees are kept.
    """
    from onnx.helper import get_attribute_value

    nodes = _published_graph(model).graph.node
    (node,) = (node for node in nodes if node.op_type.startswith("TreeEnsemble"))
    attributes = {
        field.name.replace("class_", "target_"): get_attribute_value(field)
        for field in node.attribute
        if field.name.startswith(("nodes_", "class_", "target_", "base_values"))
    }
    is_multiclass = is_classifier(model) and len(model.classes_) > 2
    width = len(model.classes_) if is_multiclass else 1
    if "base_values" in attributes:
        attributes["base_values"] = attributes["base_values"][:width]
    X = graph("Cast", graph.X.onnx_name, to=FLOAT)
    return leaf_sums(graph, X, 1, n_targets=width, **attributes)


def booster_probabilities(graph: Graph, model: Estimator) -> Tensor:
    scores = booster_scores(graph, model)
    if len(model.classes_) > 2:
        return graph("Softmax", scores, axis=1)
    # XGBoost works in float32, which decides where its probabilities reach 1.
    precision = FLOAT if _package(model) == "xgboost" else DOUBLE
    one = np.ones(1, np.float32 if precision == FLOAT else np.float64)
    odds_against = graph("Cast", graph("Exp", graph("Neg", scores)), to=precision)
    chance = graph("Div", one, graph("Add", odds_against, one))
    both = graph("Concat", graph("Sub", one, chance), chance, axis=1)
    return graph("Cast", both, to=DOUBLE)


def _published_graph(model: Estimator) -> Any:
    name = type(model).__name__
    try:
        from onnxmltools import convert_lightgbm, convert_xgboost
        from onnxmltools.convert.common.data_types import FloatTensorType
    except ImportError as error:
        raise ImportError(
            f"Converting {name} needs onnxmltools. Run pip install onnxmltools."
        ) from error

    inputs = [("X", FloatTensorType([None, model.n_features_in_]))]
    if _package(model) == "lightgbm":
        # Read back from the saved model, each setting has its main name.
        saved = type(model.booster_)(model_str=model.booster_.model_to_string())
        _check_settings(name, saved.params, _LIGHTGBM_SETTINGS)
        if saved.pandas_categorical or saved.params.get("categorical_feature"):
            raise refusal(f"{name} with categorical features", "Encode them first.")
        return convert_lightgbm(model, initial_types=inputs, zipmap=False)
    _check_settings(name, model.get_params(), _XGBOOST_SETTINGS)
    if "c" in (model.get_booster().feature_types or ()):
        raise refusal(f"{name} with categorical features", "Encode them first.")
    if not np.isnan(model.missing):
        raise refusal(f"{name}(missing={model.missing!r})")
    # The converter reads features by position only.
    unnamed = deepcopy(model)
    unnamed.get_booster().feature_names = None
    return convert_xgboost(unnamed, initial_types=inputs)


def _check_settings(name: str, settings: Any, known_good: dict[str, Any]) -> None:
    for setting, values in known_good.items():
        if settings.get(setting, values[0]) not in values:
            raise refusal(
                f"{name}({setting}={settings[setting]!r})",
                "Its converter is not known to be right for that setting.",
            )
