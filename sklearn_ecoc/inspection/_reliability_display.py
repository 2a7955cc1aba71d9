"""A picture of how often probabilities come true."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._runtime.types import Estimator, Labels, Rows
from ..metrics._calibration import Reliability, reliability_curves
from ._model import find_classifier
from ._plotting import PLAIN_TEXT, new_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A longer legend would hide the curves.
_MOST_NAMED = 10
_DIAGONAL = "_calibrated"


class ReliabilityDisplay:
    """Show how often probabilities come true, for any number of classes.

    A calibrated model follows the diagonal, and one that is too sure lies below it.
    Make one with :meth:`from_estimator` or :meth:`from_predictions`.

    Parameters
    ----------
    curves : list of tuples
        Each has a class, or None if the highest probability is judged, and three
        arrays: each bin's mean probability, how often it came true, and its share of
        the weight.
    name : str, default=None
        The model's name in the legend.

    Attributes
    ----------
    error_ : float
        The calibration error.
    figure_ : matplotlib Figure
        The figure.
    ax_ : matplotlib Axes
        The axes with the curves.
    lines_ : list of matplotlib Line2D
        The curves. The legend names them if there are at most 10.

    See Also
    --------
    sklearn_ecoc.metrics.calibration_error : The mean distance from the diagonal.

    Examples
    --------
    >>> from sklearn_ecoc.inspection import ReliabilityDisplay
    >>> y_proba = [[0.6, 0.4], [0.6, 0.4], [0.9, 0.1], [0.1, 0.9]]
    >>> round(ReliabilityDisplay.from_predictions([1, 0, 0, 1], y_proba).error_, 3)
    0.1
    """

    def __init__(
        self, curves: list[tuple[Any, ...]], *, name: str | None = None
    ) -> None:
        self.curves = curves
        self.name = name

    @classmethod
    def from_estimator(
        cls,
        model: Estimator,
        X: Rows,
        y: Labels,
        *,
        kind: str = "top",
        n_bins: int = 15,
        sample_weight: ArrayLike | None = None,
        name: str | None = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Draw the reliability of a fitted model.

        Parameters
        ----------
        model : estimator
            A fitted classifier with ``predict_proba``, or a pipeline or search around
            one.
        X, y : array-like
            Samples that were held out from training, and their labels.
        kind : {"top", "classwise"}, default="top"
            One curve for the highest probability, or one for each class.
        n_bins : int, default=15
            The most points on a curve.
        sample_weight : array-like of shape (n_samples,), default=None
            Non-negative weights.
        name : str, default=None
            The name in the legend; by default, that of the classifier's class.
        ax : matplotlib Axes, default=None
            Where to draw; a new figure by default.

        Returns
        -------
        display : ReliabilityDisplay
            The display, drawn.
        """
        classifier, X = find_classifier(model, X)
        if not hasattr(classifier, "predict_proba"):
            raise TypeError(
                f"{type(classifier).__name__} has no predict_proba, so there are no "
                "probabilities to judge. Wrap it in CalibratedCodeClassifier."
            )
        return cls.from_predictions(
            y,
            classifier.predict_proba(X),
            kind=kind,
            n_bins=n_bins,
            labels=classifier.classes_,
            sample_weight=sample_weight,
            name=type(classifier).__name__ if name is None else name,
            ax=ax,
        )

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        y_proba: ArrayLike,
        *,
        kind: str = "top",
        n_bins: int = 15,
        labels: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        name: str | None = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Draw the reliability of some probabilities.

        Parameters
        ----------
        y_true : array-like of shape (n_samples,)
            The true labels.
        y_proba : array-like of shape (n_samples, n_classes) or (n_samples,)
            The probabilities; with two classes, those of the second will do.
        kind : {"top", "classwise"}, default="top"
            One curve for the highest probability, or one for each class.
        n_bins : int, default=15
            The most points on a curve.
        labels : array-like of shape (n_classes,), default=None
            The class of each column, as in
            :func:`~sklearn_ecoc.metrics.calibration_error`.
        sample_weight : array-like of shape (n_samples,), default=None
            Non-negative weights.
        name : str, default=None
            The name in the legend.
        ax : matplotlib Axes, default=None
            Where to draw; a new figure by default.

        Returns
        -------
        display : ReliabilityDisplay
            The display, drawn.
        """
        curves = reliability_curves(
            y_true, y_proba, kind, n_bins, labels, sample_weight
        )
        plain = [(label, *curve) for label, curve in curves.items()]
        return cls(plain, name=name).plot(ax=ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw the display.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw; a new figure by default. Several displays can share one.

        Returns
        -------
        display : ReliabilityDisplay
            This display.
        """
        ax = new_axes(5.5, 5) if ax is None else ax
        if all(line.get_label() != _DIAGONAL for line in ax.lines):
            ax.plot([0, 1], [0, 1], ":", color="0.4", label=_DIAGONAL)
        self.lines_, errors = [], []
        for label, *bins in self.curves:
            curve = Reliability(*map(np.asarray, bins))
            errors.append(curve.error)
            (line,) = ax.plot(curve.probability, curve.frequency, "o-", markersize=4)
            if len(self.curves) <= _MOST_NAMED:
                names = [str(part) for part in (self.name, label) if part is not None]
                # matplotlib hides a label that starts with an underscore.
                line.set_label(" " + ", ".join([*names, f"error {curve.error:.3f}"]))
            self.lines_.append(line)
        if len(self.curves) <= _MOST_NAMED:
            for text in ax.legend(loc="upper left", fontsize="small").get_texts():
                text.set(**PLAIN_TEXT)
        is_top = self.curves[0][0] is None
        ax.set(
            xlabel="Highest probability" if is_top else "Probability of the class",
            ylabel="Share predicted rightly" if is_top else "Share in the class",
        )
        self.error_ = float(np.mean(errors))
        self.ax_, self.figure_ = ax, ax.figure
        return self
