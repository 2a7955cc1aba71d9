"""Mark what is saved with its format, and open what older releases saved.

An older format is opened by giving its classes their old names back, and by converting
their state as it is loaded, one format at a time. Format 1 has no mark. A format
covers the attributes of all that a model holds, such as its stores and members.
"""

import math
import re
import sys
from ast import literal_eval
from importlib import import_module
from itertools import compress
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

FORMAT = 4

# Format 3 knew a level of bytes by how Python prints it.
_PRINTED_BYTES = re.compile(r"b'(?:[ -&(-\[\]-~]|\\x[0-9a-f]{2})*'")

# Each class's module and name in an older format, and today.
_MOVED_CLASSES = {
    "_coupled.CoupledProbaClassifier": "_classifiers.coupled.CoupledProbaClassifier",
    "_coverage_count.CoverageCountProbaClassifier": (
        "_classifiers.coverage_count.CoverageCountProbaClassifier"
    ),
    "_loss_decoded.LossDecodedClassifier": (
        "_classifiers.loss_decoded.LossDecodedClassifier"
    ),
    "_output_code.OutputCodeClassifier": (
        "_classifiers.output_code.OutputCodeClassifier"
    ),
    "_stacked.StackedCodeClassifier": "_classifiers.stacked.StackedCodeClassifier",
    "_reweighted.ReweightedArgmax": "_decisions.reweighted.ReweightedArgmax",
    "_columns._columns.Columns": "_columns.columns.Columns",
    "_columns._columns._OnDemand": "_columns.columns.LazyEstimators",
    "_columns._constant.ConstantColumn": "_columns.constant.ConstantColumn",
    "_columns._kernel_svm.KernelPath": "_columns.stores.kernel.KernelStore",
    "_columns._least_squares._UnregularisedPath": (
        "_columns.stores.linear.LinearRegressionStore"
    ),
    "_columns._linear.LinearPath": "_columns.stores.linear.LinearStore",
    "_columns._naive_bayes.GaussianPath": "_columns.stores.naive_bayes.GaussianStore",
    "_columns._naive_bayes.MultinomialPath": (
        "_columns.stores.naive_bayes.MultinomialStore"
    ),
    "_columns._neighbors.NeighborsPath": "_columns.stores.neighbors.NeighborsStore",
    "_columns._plain.PlainPath": "_columns.stores.estimators.EstimatorStore",
    "_columns._shells.Shells": "_columns.stores.stripped.StrippedEstimators",
    "_classifiers.subclass_duels.Points": "_members.subclasses.typicality.Points",
    "_classifiers.subclass_duels.SubclassDuels": (
        "_members.subclasses.duels.SubclassDuels"
    ),
    "_members.classifier.FittedClassifier": "_inputs.wrapped.fitted.FittedClassifier",
    "_tables.features.FeatureReader": "_persistence._FeatureOfAnyKind",
    "codes._relevance.Rescaling": "_persistence._RescalingWithoutLimits",
}


class _RescalingWithoutLimits(NamedTuple):
    offsets: Any
    factors: Any


class _FeatureOfAnyKind(SimpleNamespace):
    pass


class FormatMark:
    """Comes first in a saved state, so that a newer format is refused before one of
    its classes fails to import."""

    def __init__(self, number: int) -> None:
        if number > FORMAT:
            raise ValueError(
                f"This model was saved in format {number}, but this release of "
                f"sklearn-ecoc opens only formats up to {FORMAT}. Upgrade sklearn-ecoc."
            )
        self.number = number

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return FormatMark, (self.number,)


class Versioned:
    """Saves its state with the number of the format, and converts an older state."""

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        return {"__format__": FormatMark(FORMAT), **(state or {})}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        mark = state.pop("__format__", None)
        for convert in _CONVERSIONS[0 if mark is None else mark.number - 1 :]:
            convert(state)
        vars(self).update(state)


def _convert_format_1(state: dict[str, Any]) -> None:
    if "code_book_" in state:  # a fitted code classifier
        state["_code_"] = _find("codes._code.Code")(state.pop("code_book_"))
        state["_has_weight_"] = state.pop("_live_")
        for derived in ("_sides_", "_live_code_", "_has_probabilities_"):
            state.pop(derived, None)
    if "final_estimator_" in state:  # a stack, which learned from unscaled margins
        state["_margin_scale_"] = 1.0
    if "_log_weights_" in state:  # a ReweightedArgmax
        state["_clips_probabilities_"] = True
    if {"probabilities", "display_labels", "weights"} <= state.keys():
        # A SimplexDisplay, which has no mark in format 2 either.
        for name in ("costs", "threshold", "other_actions"):
            state.setdefault(name, None)
    if state.keys() == {"path", "trained", "constants"}:  # its columns
        state["store"] = state.pop("path")
        held = vars(state["store"])
        held["log_odds_form"] = "clipped"
        if "shells" in held:
            held["stripped"] = held.pop("shells")
        if "singular" in held:
            held["singular_values"] = held.pop("singular").T


def _convert_format_2(state: dict[str, Any]) -> None:
    if "_seen_classes_" in state:  # a fitted decision rule
        state["_clips_"] = state.pop("_clips_probabilities_", False)
    if "balance_rows" in state:  # a distance decoder, which in format 1 lacked this
        state.setdefault("warm_start", False)
    if "reject_label" in state:  # an AbstainingClassifier, which refused no novelty
        state["novelty"] = 0.0
        if "threshold_" in state:
            state["novelty_threshold_"] = -math.inf
    if "_training_prior_" in state:  # a fitted MinimumCostClassifier
        state["_class_order_"], state["_extra_actions_"] = None, ()
    if "_duels_" in state:  # fitted sub-classes, whose duels hold these too
        del state["_code_"], state["_columns_"]
        duels, rescaling = state["_duels_"], "_members.subclasses.rescaling.Rescaling"
        duels.rescaling = _find(rescaling)(*duels.rescaling, -math.inf, math.inf)
        duels.reads_clipped = False


def _convert_format_3(state: dict[str, Any]) -> None:
    if "_clips_" in state:  # a fitted decision rule
        bound = _find("_inputs.wrapped.fitted.LOG_BOUND")
        state["_bound_"] = bound._replace(room=0.0) if state.pop("_clips_") else bound
    if "store" in state:  # a code's columns
        _convert_store(state["store"])
    if "_class_order_" in state:  # a fitted MinimumCostClassifier
        state["class_order_"] = state.pop("_class_order_")
    if {"estimators", "class_weight"} <= state.keys():  # a blend
        state["feature_kinds"] = state["text_encoder"] = None
    if "_reader_" in state:  # a fitted blend
        report = state["report_"]
        state["_names_"] = list(compress(report["member"], report["kept"]))[:-1]
        state["_known_words_"] = []
        _convert_reader(state["_reader_"])
        for member in state["_members_"]:
            if hasattr(member, "classifier"):  # whose last field was a flag
                member.classifier = type(member.classifier)(*member.classifier[:3])
        for encoder in state["_encoders_"]:
            if hasattr(encoder, "vectorizers"):
                encoder.knots = np.empty((0, 0))
                old = vars(encoder).pop("vectorizers")
                encoder.terms = [(at, _as_terms(each)) for at, each in old]


def _convert_store(store: Any) -> None:
    """Clipping, as in format 1, is a bound that leaves no room to keep the order."""
    if form := vars(store).pop("log_odds_form", None):
        bound = _find("_columns.log_odds.BOUND")
        store.bound = bound._replace(room=0.0) if form == "clipped" else None
    for part in getattr(store, "stores", ()):
        _convert_store(part)


def _as_terms(vectorizer: Any) -> Any:
    params = vectorizer.get_params()
    counter = CountVectorizer(
        **{name: params[name] for name in CountVectorizer().get_params()}
    )
    counter.vocabulary_ = vectorizer.vocabulary_
    return _find("_tables.terms.Terms")(counter, vectorizer.idf_)


def _convert_reader(reader: Any) -> None:
    """Format 3 had one class for all kinds of feature."""
    if hasattr(reader, "typical"):  # a copy of the blend shares it
        return
    converted = list(map(_convert_feature, reader.features))
    reader.features = [feature for feature, _ in converted]
    typical = {at: converted[at][1] for at in reader.order}
    reader.typical = _find("_tables.table.Table").of(typical, 1)


def _convert_feature(old: _FeatureOfAnyKind) -> tuple[Any, Any]:
    """Its reader, and its typical views. It goes on refusing stray values."""
    path, fields = "ignored.Uninformative", {}
    views: dict[str, Any] = {}
    typical = np.array([old.typical])
    if old.kind == "number":
        path = "number.Duration" if old.is_duration else "number.Number"
        views = {"numbers": [typical]}
    elif old.kind == "date":
        order = None if old.day_first is None else int(not old.day_first)
        path, fields = "date.Date", {"order": order, "first_year": 1969}
        views = {"numbers": _find("_tables.kinds.date.parts_of_dates")(typical)}
    elif old.levels is not None:
        path, fields = f"{old.kind}.{old.kind.title()}", {"levels": old.levels}
        codes = [typical] if old.levels.by_meaning else []
        views = {"codes": codes, "texts": [[""]] if old.kind == "text" else []}
        for known in (old.levels.by_meaning, old.levels.by_spelling):
            for level in filter(_PRINTED_BYTES.fullmatch, list(known)):
                text = literal_eval(level).decode(errors="backslashreplace")
                known.setdefault(text, known[level])
    feature = _find(f"_tables.kinds.{path}")(
        name=old.name, typical_cell=old.typical_cell, **fields
    )
    return feature, _find("_tables.table.Views")(**views)


_CONVERSIONS = (_convert_format_1, _convert_format_2, _convert_format_3)


def register_old_names() -> None:
    """Let pickle, joblib and skops import the modules that older formats refer to."""
    for old, new in _MOVED_CLASSES.items():
        module_name, _, name = f"{__package__}.{old}".rpartition(".")
        module = sys.modules.setdefault(module_name, ModuleType(module_name))
        setattr(module, name, _find(new))


def _find(path: str) -> Any:
    # By name, since the modules that it finds import this one.
    module_name, _, name = path.rpartition(".")
    return getattr(import_module(f"{__package__}.{module_name}"), name)
