"""A picture of three classes' probabilities, and of the rule that decides."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._decisions.abstaining import AbstainingClassifier
from .._decisions.minimum_cost import MinimumCostClassifier
from .._decisions.reweighted import ReweightedArgmax
from .._persistence import Versioned
from .._runtime.types import Estimator, FloatArray, Labels, Rows
from ._model import find_classifier, true_classes
from ._plotting import BLUE, GREEN, ORANGE, PLAIN_TEXT, new_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.patches import Polygon

_CORNERS = np.array([[0.0, 0.0], [1.0, 0.0], [0.5, np.sqrt(3) / 2]])
_STYLES = ((BLUE, "o"), (ORANGE, "s"), (GREEN, "^"))


class SimplexDisplay(Versioned):
    """Show three classes' probabilities in a triangle, with the rule's regions.

    A corner is certainty of one class. A sample is drawn in its true class's colour
    and marker, and is predicted as the class whose region it lies in. Make one with
    :meth:`from_estimator`.

    Parameters
    ----------
    probabilities : array-like of shape (n_samples, 3)
        The probabilities, before any reweighting.
    y : array-like of shape (n_samples,)
        The true classes, as 0, 1 and 2.
    display_labels : array-like of shape (3,), default=None
        The classes' names; their numbers by default.
    weights : array-like of shape (3,), default=None
        The weights of the decision rule; equal by default.
    costs : array-like of shape (3, n_actions), default=None
        The costs of a rule of least cost, in place of weights. The classes come first.
    threshold : float, default=None
        The least probability at which an abstaining rule answers.
    other_actions : array-like, default=None
        The names of the actions that are not classes.

    Attributes
    ----------
    figure_ : matplotlib Figure
        The figure.
    ax_ : matplotlib Axes
        The axes with the triangle.
    regions_ : list of matplotlib Polygon
        Each class's region, and then that of any other action of the costs.
    scatters_ : list of matplotlib PathCollection
        Each class's samples.

    See Also
    --------
    AUCMatrixDisplay : Show the scores of any number of classes.

    References
    ----------
    Lachiche and Flach (2003). Improving accuracy and cost of two-class and multi-class
    probabilistic classifiers using ROC curves.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn_ecoc.inspection import SimplexDisplay
    >>> X, y = load_iris(return_X_y=True)
    >>> SimplexDisplay.from_estimator(GaussianNB().fit(X, y), X, y).probabilities.shape
    (150, 3)
    """

    def __init__(
        self,
        probabilities: ArrayLike,
        y: ArrayLike,
        *,
        display_labels: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        costs: ArrayLike | None = None,
        threshold: float | None = None,
        other_actions: ArrayLike | None = None,
    ) -> None:
        self.probabilities = probabilities
        self.y = y
        self.display_labels = display_labels
        self.weights = weights
        self.costs = costs
        self.threshold = threshold
        self.other_actions: Any = other_actions

    @classmethod
    def from_estimator(
        cls, model: Estimator, X: Rows, y: Labels, *, ax: "Axes | None" = None
    ) -> Self:
        """Draw a fitted model's probabilities.

        For a :class:`~sklearn_ecoc.ReweightedArgmax`, the points are its estimator's
        probabilities, and its weights move the regions. The other two rules' costs and
        threshold do so too.

        Parameters
        ----------
        model : estimator
            A fitted classifier of three classes with ``predict_proba``, or a
            pipeline or search around one.
        X, y : array-like
            Samples and their labels.
        ax : matplotlib Axes, default=None
            Where to draw; a new figure by default.

        Returns
        -------
        display : SimplexDisplay
            The display, drawn.
        """
        classifier, X = find_classifier(model, X)
        if len(classifier.classes_) != 3:
            raise ValueError(
                "A triangle shows exactly three classes, but the model has "
                f"{len(classifier.classes_)}. Fit it on three, or use AUCMatrixDisplay."
            )
        if not hasattr(classifier, "predict_proba"):
            raise TypeError(
                f"This {type(classifier).__name__} has no predict_proba. "
                "CalibratedCodeClassifier or CoupledProbaClassifier gives "
                "probabilities to any estimator."
            )
        if isinstance(classifier, ReweightedArgmax):
            fitted, rows = classifier._parts().classifier, classifier._check_X(X)
            scores = fitted.scores(rows, classifier.classes_)
            probabilities, weights = np.exp(scores), classifier.weights_
        else:
            probabilities, weights = classifier.predict_proba(X), None
        display = cls(
            probabilities,
            true_classes(classifier.classes_, X, y),
            display_labels=classifier.classes_,
            weights=weights,
        )
        if isinstance(classifier, MinimumCostClassifier):
            if callable(classifier.cost_matrix):
                raise ValueError(
                    "A triangle has no one set of regions for costs that differ by "
                    "row. Pass the rule's estimator_, or one cost_matrix for all rows."
                )
            display.costs = classifier._parts().costs
            display.other_actions = classifier.actions_[3:]
        elif isinstance(classifier, AbstainingClassifier):
            display.threshold = classifier.threshold_
            display.other_actions = classifier._answers().labels[3:]
        return display.plot(ax=ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw the display.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw; a new figure by default.

        Returns
        -------
        display : SimplexDisplay
            This display.
        """
        ax = new_axes(5.5, 5) if ax is None else ax
        points = np.asarray(self.probabilities) @ _CORNERS
        weights = np.ones(3) if self.weights is None else np.asarray(self.weights)
        costs = (
            -np.diag(np.clip(weights, 1e-100, 1e100))
            if self.costs is None
            else np.asarray(self.costs)
        )
        labels: Any = range(3) if self.display_labels is None else self.display_labels

        self.regions_: list[Polygon] = []
        self.scatters_ = []
        for j, (label, (colour, marker)) in enumerate(
            zip(labels, _STYLES, strict=True)
        ):
            outline = _region(j, costs, self.threshold) @ _CORNERS
            self.regions_ += ax.fill(*outline.T, fc=(colour, 0.15), ec="0.3", lw=1)
            xs, ys = points[np.asarray(self.y) == j].T
            self.scatters_.append(
                ax.scatter(xs, ys, 18, colour, marker=marker, alpha=0.7, lw=0, zorder=2)
            )
            x, height = _CORNERS[j]
            above = 0.04 if j == 2 else -0.07
            ax.text(x, height + above, str(label), ha="center", **PLAIN_TEXT)

        self._draw_other_actions(ax, costs)
        legend = ax.legend(self.scatters_, "012", title="True class", loc="upper right")
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set(text=str(label), **PLAIN_TEXT)
        ax.set(aspect="equal", xlim=(-0.1, 1.1), ylim=(-0.1, 0.97))
        ax.set_axis_off()
        self.ax_, self.figure_ = ax, ax.figure
        return self

    def _draw_other_actions(self, ax: "Axes", costs: FloatArray) -> None:
        ax.fill(*_CORNERS.T, fill=False, ec="0.3", lw=1)
        names = [] if self.other_actions is None else self.other_actions
        for action, name in enumerate(names, start=3):
            # An abstaining rule's region is whatever the classes leave, around the
            # middle.
            outline = _CORNERS
            if self.threshold is None:
                outline = _region(action, costs, None) @ _CORNERS
                self.regions_ += ax.fill(*outline.T, fc="0.9", ec="0.3", lw=1, zorder=0)
            if len(outline) and (self.threshold is None or self.threshold > 1 / 3):
                x, height = outline.mean(axis=0)
                ax.text(x, height, str(name), ha="center", **PLAIN_TEXT)


def _region(action: int, costs: FloatArray, threshold: float | None) -> FloatArray:
    """The corners of the set of probabilities where an action is taken."""
    corners: FloatArray = np.eye(3)
    for other in costs.T:
        corners = _cut(corners, other - costs[:, action])
    if threshold is not None:
        corners = _cut(corners, np.eye(3)[action] - np.clip(threshold, 0, 2))
    return corners


def _cut(corners: FloatArray, normal: FloatArray) -> FloatArray:
    """The part of a convex polygon where p @ normal is not negative."""
    kept = []
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        here, there = start @ normal, end @ normal
        if here >= 0:
            kept.append(start)
        if np.sign(here) * np.sign(there) < 0:
            kept.append((here * end - there * start) / (here - there))
    return np.reshape(kept, (-1, 3))
