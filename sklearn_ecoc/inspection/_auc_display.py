"""A picture of how well each class is ranked above each other."""

from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from .._inputs.wrapped.class_scores import class_scores
from .._runtime.types import Estimator, Labels, Rows
from ..metrics._auc import auc_of_class_pairs
from ..metrics._scored_samples import check_scored_samples
from ._model import find_classifier
from ._plotting import label_classes, new_axes, room_for_labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CLASSES_WITH_VALUES = 12


class AUCMatrixDisplay:
    """Show :func:`~sklearn_ecoc.metrics.auc_matrix`; dark cells are confused pairs.

    Make one with :meth:`from_estimator` or :meth:`from_predictions`.

    Parameters
    ----------
    auc_matrix : array-like of shape (n_classes, n_classes)
        The AUC of each row's class against each column's.
    display_labels : array-like of shape (n_classes,), default=None
        The classes' names; their numbers by default.

    Attributes
    ----------
    figure_ : matplotlib Figure
        The figure.
    ax_ : matplotlib Axes
        The axes with the matrix.
    im_ : matplotlib AxesImage
        The image, whose colours run from the least AUC to 1.

    See Also
    --------
    sklearn_ecoc.metrics.multiclass_auc_score : Averages of the matrix.

    References
    ----------
    Hand and Till (2001). "A simple generalisation of the area under the ROC curve for
    multiple class classification problems".

    Examples
    --------
    >>> from sklearn_ecoc.inspection import AUCMatrixDisplay
    >>> y_score = [[2, 0, -1], [0, 1, -2], [1, 3, 0], [-1, 1, 4]]
    >>> display = AUCMatrixDisplay.from_predictions(["a", "a", "b", "c"], y_score)
    >>> display.auc_matrix[0]
    array([nan, 0.5, 1. ])
    """

    def __init__(
        self, auc_matrix: ArrayLike, *, display_labels: ArrayLike | None = None
    ) -> None:
        self.auc_matrix = auc_matrix
        self.display_labels = display_labels

    @classmethod
    def from_estimator(
        cls,
        model: Estimator,
        X: Rows,
        y: Labels,
        *,
        sample_weight: ArrayLike | None = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Draw the AUCs of a model's probabilities or, failing those, its scores.

        Parameters
        ----------
        model : estimator
            Any fitted classifier with scores, or a pipeline or search around one.
        X, y : array-like
            Samples and their labels.
        sample_weight : array-like of shape (n_samples,), default=None
            Non-negative weights.
        ax : matplotlib Axes, default=None
            Where to draw; a new figure by default.

        Returns
        -------
        display : AUCMatrixDisplay
            The display, drawn.
        """
        labels = find_classifier(model)[0].classes_
        return cls.from_predictions(
            y, class_scores(model, X), labels=labels, sample_weight=sample_weight, ax=ax
        )

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        y_score: ArrayLike,
        *,
        labels: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Draw the AUCs of given scores.

        Parameters
        ----------
        y_true, y_score, labels, sample_weight : array-like
            As for :func:`~sklearn_ecoc.metrics.auc_matrix`.
        ax : matplotlib Axes, default=None
            Where to draw; a new figure by default.

        Returns
        -------
        display : AUCMatrixDisplay
            The display, drawn.
        """
        samples = check_scored_samples(y_true, y_score, labels, sample_weight)
        display = cls(auc_of_class_pairs(samples), display_labels=samples.classes)
        return display.plot(ax=ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw the display.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw; a new figure by default.

        Returns
        -------
        display : AUCMatrixDisplay
            This display.
        """
        auc = np.asarray(self.auc_matrix)
        k = len(auc)
        if ax is None:
            side = max(room_for_labels(k), 2 + 0.42 * min(k, _MOST_CLASSES_WITH_VALUES))
            ax = new_axes(side + 1, side)
        least = np.nanmin(auc, initial=0.99)
        self.im_ = ax.imshow(auc, cmap="cividis", vmin=least, vmax=1, aspect="auto")
        ax.figure.colorbar(self.im_, ax=ax, label="AUC", shrink=0.8, fraction=0.05)
        if k <= _MOST_CLASSES_WITH_VALUES:
            for i, j in np.argwhere(~np.isnan(auc)):
                colour = "white" if auc[i, j] < (least + 1) / 2 else "black"
                text, size = f"{auc[i, j]:.3f}", 10 if k < 7 else 7
                ax.text(j, i, text, color=colour, size=size, ha="center", va="center")

        labels = range(k) if self.display_labels is None else self.display_labels
        label_classes(ax.xaxis, labels)
        label_classes(ax.yaxis, labels)
        ax.set(xlabel="Against class", ylabel="Score for class")
        self.ax_, self.figure_ = ax, ax.figure
        return self
