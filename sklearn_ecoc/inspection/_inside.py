"""Find the part of a model whose scores are explained, and the rows that it gets."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from .._classifiers.blended import BlendedClassifier
from .._classifiers.scores import ScoreClassifier
from .._decisions.base import DecisionRule
from .._inputs.frames.rows import as_rows
from .._inputs.wrapped.estimators import transformed, unwrap
from .._inputs.wrapped.fitted import FittedClassifier
from .._runtime.sklearn_private import as_output_of
from .._runtime.types import Estimator, FloatArray, IntArray, Rows
from .._tables.table import Table
from .._tables.table_encoder import TableEncoder
from ._table_mixtures import TableModel


def class_scores_of(classifier: Estimator, X: Rows) -> FloatArray:
    """Log-probabilities up to a constant, or else margins."""
    if isinstance(classifier, ScoreClassifier):
        return classifier._scores(classifier._check_X(X))
    classes = np.asarray(classifier.classes_)
    return FittedClassifier(classifier, np.arange(len(classes)), None).scores(
        X, classes
    )


@dataclass
class Inside:
    steps: list[Estimator]
    """The transformers that X goes through, in any pipeline and any rule."""
    classifier: Estimator
    """The innermost one."""
    places: IntArray
    """Its number for each class of the whole model, or -1."""

    @classmethod
    def of(cls, model: Estimator) -> Self:
        steps, last = unwrap(model)
        if not isinstance(last, DecisionRule):
            return cls(steps, last, np.arange(len(last.classes_)))
        inner, places = cls.of(last.estimator_), np.full(len(last.classes_), -1)
        places[last._parts().classifier.seen_classes] = inner.places
        return cls(steps + inner.steps, inner.classifier, places)

    @property
    def n_steps_before(self) -> int:
        """The steps that come before the features that are explained."""
        are_encoders = [
            isinstance(s, TableEncoder) and s._parts().reader.features
            for s in self.steps
        ]
        return next(
            (at for at, is_one in enumerate(are_encoders) if is_one), len(self.steps)
        )

    def prepared(self, X: Rows) -> Rows:
        """X with the features that are explained."""
        return X if X is None else transformed(self.steps[: self.n_steps_before], X)

    def table_model(self, X: Rows) -> TableModel | None:
        """For prepared rows, if a blend or a TableEncoder reads them as a table."""
        X = as_rows(X, pairwise=False)
        if rest := self.steps[self.n_steps_before :]:
            return TableModel(
                rest[0]._parts().reader, X, partial(self._behind_encoder, rest)
            )
        blend = self.classifier
        if (
            isinstance(blend, BlendedClassifier)
            and (parts := blend._parts()).reader.features
        ):
            return TableModel(parts.reader, X, parts.scores, None in parts.encoders)
        return None

    def _behind_encoder(
        self, steps: list[Estimator], table: Table, _: Any
    ) -> FloatArray:
        encoder, *others = steps
        X = as_output_of(encoder, encoder._parts().encode(table))
        return class_scores_of(self.classifier, transformed(others, X))
