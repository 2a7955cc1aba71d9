"""A picture of the error among answered samples, against the share answered."""

from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from .._decisions.abstaining import AbstainingClassifier
from .._decisions.abstention import sureness_of
from .._decisions.sureness import judge_rows
from .._inputs.wrapped.fitted import FittedClassifier
from .._runtime.types import Estimator, Labels, Rows
from ._model import find_classifier, true_classes
from ._plotting import BLUE, ORANGE, new_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class RiskCoverageDisplay:
    """Show how the error falls as a classifier answers only its surest samples.

    Make one with :meth:`from_estimator`.

    Parameters
    ----------
    coverage : array-like of shape (n_thresholds,)
        The share of the samples that is answered at each threshold.
    risk : array-like of shape (n_thresholds,)
        The error among those.
    chosen : pair of float, default=None
        The coverage and the risk at the model's own threshold.
    max_error : float, default=None
        The error that the model promises.

    Attributes
    ----------
    figure_ : matplotlib Figure
        The figure.
    ax_ : matplotlib Axes
        The axes with the curve.
    line_ : matplotlib Line2D
        The curve.
    point_ : matplotlib Line2D or None
        The chosen point.

    See Also
    --------
    sklearn_ecoc.AbstainingClassifier : Chooses a point on this curve.

    References
    ----------
    Geifman and El-Yaniv (2017). Selective classification for deep neural networks.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn_ecoc.inspection import RiskCoverageDisplay
    >>> X, y = load_iris(return_X_y=True)
    >>> print(RiskCoverageDisplay.from_estimator(GaussianNB().fit(X, y), X, y).risk[-1])
    0.04
    """

    def __init__(
        self,
        coverage: ArrayLike,
        risk: ArrayLike,
        *,
        chosen: tuple[float, float] | None = None,
        max_error: float | None = None,
    ) -> None:
        self.coverage = coverage
        self.risk = risk
        self.chosen = chosen
        self.max_error = max_error

    @classmethod
    def from_estimator(
        cls, model: Estimator, X: Rows, y: Labels, *, ax: "Axes | None" = None
    ) -> Self:
        """Draw a fitted model's curve.

        Parameters
        ----------
        model : estimator
            A fitted classifier with scores, or a pipeline or search around one. For an
            :class:`~sklearn_ecoc.AbstainingClassifier`, its threshold is marked.
        X, y : array-like
            Samples, best held out from training, and their labels. Answering a sample
            that has an abstaining rule's reject label is an error. Those that it
            refuses as untypical come last on the curve.
        ax : matplotlib Axes, default=None
            Where to draw; a new figure by default.

        Returns
        -------
        display : RiskCoverageDisplay
            The display, drawn.
        """
        classifier, X = find_classifier(model, X)
        classes = classifier.classes_
        abstains = isinstance(classifier, AbstainingClassifier)
        # The reject label comes after the classes, so no winner matches it.
        y = true_classes(classifier._answers().labels if abstains else classes, X, y)
        if abstains:
            fitted, rows = classifier._parts().classifier, classifier._check_X(X)
            threshold = classifier.novelty_threshold_
            winners, sureness = judge_rows(fitted, rows, classes, threshold)
        else:
            fitted = FittedClassifier(classifier, np.arange(len(classes)), None)
            scores = fitted.scores(X, classes, verify=True, as_logs=False)
            winners = scores.argmax(axis=1)
            sureness = sureness_of(
                scores, are_probabilities=hasattr(classifier, "predict_proba")
            )

        # Samples that tie are answered together.
        levels = np.unique(-sureness, return_inverse=True)[1]
        is_wrong = winners != y
        n_answered = np.cumsum(np.bincount(levels))
        risk = np.cumsum(np.bincount(levels, is_wrong)) / n_answered
        display = cls(n_answered / len(y), risk)
        if abstains:
            display.max_error = classifier.max_error
            if (answered := classifier.accepts(X)).any():
                display.chosen = (answered.mean(), is_wrong[answered].mean())
        return display.plot(ax=ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw the display.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw; a new figure by default.

        Returns
        -------
        display : RiskCoverageDisplay
            This display.
        """
        ax = new_axes(5.5, 3.8) if ax is None else ax
        self.line_ = ax.plot(self.coverage, self.risk, color=BLUE)[0]
        self.point_ = None
        if self.chosen is not None:
            (self.point_,) = ax.plot(*self.chosen, "o", color=ORANGE, label="Chosen")
        if self.max_error is not None:
            ax.axhline(self.max_error, color="0.4", linestyle=":", label="Promised")
        if self.chosen is not None or self.max_error is not None:
            ax.legend()
        ax.set(
            xlabel="Share answered",
            ylabel="Error among those",
            xlim=(0, 1.02),
            ylim=(0, None),
        )
        self.ax_, self.figure_ = ax, ax.figure
        return self
