"""A picture of a code, and of its columns' errors."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._runtime.types import CodeSpec, Estimator, Labels, Rows
from ._column_report import column_report
from ._model import find_code_classifier
from ._plotting import BLUE, ORANGE, label_classes, new_axes, pyplot, room_for_labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Beyond this many, a column is narrower than a pixel.
_MOST_COLUMNS_IN_IMAGE = 600


class CodeBookDisplay:
    """Show a code, and above it each column's error.

    Make one with :meth:`from_estimator`.

    Parameters
    ----------
    code_book : array-like of shape (n_classes, n_columns)
        The code.
    display_labels : array-like of shape (n_classes,), default=None
        The classes' names; their numbers by default.
    errors : array-like of shape (n_columns,), default=None
        Each column's error rate.

    Attributes
    ----------
    figure_ : matplotlib Figure
        The figure.
    ax_ : matplotlib Axes
        The axes with the code.
    error_ax_ : matplotlib Axes or None
        The axes with the errors.

    See Also
    --------
    column_report : The figures for each column, as a table.

    References
    ----------
    Dietterich and Bakiri (1995). Solving multiclass learning problems via
    error-correcting output codes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> from sklearn_ecoc import LossDecodedClassifier
    >>> from sklearn_ecoc.inspection import CodeBookDisplay
    >>> X, y = load_iris(return_X_y=True)
    >>> model = LossDecodedClassifier(SVC()).fit(X, y)
    >>> CodeBookDisplay.from_estimator(model, X, y).errors.round(2)
    array([0.  , 0.  , 0.04])
    """

    def __init__(
        self,
        code_book: ArrayLike,
        *,
        display_labels: ArrayLike | None = None,
        errors: ArrayLike | None = None,
    ) -> None:
        self.code_book = code_book
        self.display_labels = display_labels
        self.errors = errors

    @classmethod
    def from_estimator(
        cls,
        model: Estimator,
        X: Rows | None = None,
        y: Labels | None = None,
        *,
        ax: "Axes | None" = None,
    ) -> Self:
        """Draw a fitted model's code.

        Parameters
        ----------
        model : estimator
            As for :func:`column_report`.
        X, y : array-like, default=None
            Samples and labels on which to measure each column's error.
        ax : matplotlib Axes, default=None
            Where to draw; a new figure by default.

        Returns
        -------
        display : CodeBookDisplay
            The display, drawn.
        """
        if (X is None) != (y is None):
            raise ValueError("Pass both X and y to show the errors, or neither.")
        classifier, _ = find_code_classifier(model)
        errors = None if X is None else 1 - column_report(model, X, y)["accuracy"]
        display = cls(
            classifier.code_book_, display_labels=classifier.classes_, errors=errors
        )
        return display.plot(ax=ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw the display.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw; a new figure by default.

        Returns
        -------
        display : CodeBookDisplay
            This display.
        """
        plt, code = pyplot(), np.asarray(self.code_book)
        k, n_columns = code.shape
        if ax is None:
            height = room_for_labels(k) + (self.errors is not None)
            ax = new_axes(min(6 + n_columns / 20, 13), height)
        _draw_code(ax, code)
        labels = range(k) if self.display_labels is None else self.display_labels
        self.error_ax_ = None if self.errors is None else _draw_errors(ax, self.errors)
        label_classes(ax.yaxis, labels)
        ax.xaxis.set_major_locator(plt.MaxNLocator(integer=True))
        ax.set(xlabel="Column", ylabel="Class")
        keys = [
            plt.Rectangle((0, 0), 1, 1, facecolor=colour, edgecolor="grey")
            for colour in (BLUE, "white", ORANGE)
        ]
        ax.legend(keys, ["+1", "0", "-1"], loc="upper left", bbox_to_anchor=(1, 1))
        self.ax_, self.figure_ = ax, ax.figure
        return self


def _draw_code(ax: "Axes", code: CodeSpec) -> None:
    from matplotlib.colors import ListedColormap

    k, n_columns = code.shape
    if n_columns > _MOST_COLUMNS_IN_IMAGE and np.count_nonzero(code) < code.size / 4:
        # An image would drop most of the few non-zero entries.
        for sign, colour in ((-1, ORANGE), (1, BLUE)):
            rows, columns = np.nonzero(code == sign)
            ax.vlines(columns, rows - 0.5, rows + 0.5, colors=colour, linewidth=0.8)
    else:
        colours = ListedColormap([ORANGE, "white", BLUE])
        ax.imshow(
            code, cmap=colours, vmin=-1, vmax=1, aspect="auto", interpolation="nearest"
        )
    if n_columns <= 100:
        ax.vlines(np.arange(1, n_columns) - 0.5, -0.5, k - 0.5, "lightgrey", lw=0.5)
        ax.hlines(np.arange(1, k) - 0.5, -0.5, n_columns - 0.5, "lightgrey", lw=0.5)
    ax.set(xlim=(-0.5, n_columns - 0.5), ylim=(k - 0.5, -0.5))


def _draw_errors(ax: "Axes", errors: ArrayLike) -> Any:
    from mpl_toolkits.axes_grid1 import make_axes_locatable

    errors = np.asarray(errors)
    inches = min(1.0, ax.bbox.height / ax.figure.dpi / 4)
    above = make_axes_locatable(ax).append_axes("top", inches, pad=0.1, sharex=ax)
    edges = np.arange(len(errors) + 1) - 0.5
    above.stairs(errors, edges, fill=True, color="0.3", edgecolor="0.3", linewidth=0.6)
    above.margins(y=0.15)
    above.set(ylabel="Error", ylim=(0, None))
    above.tick_params(labelbottom=False)
    # The layout does not see these axes; on the right, the legend has made room.
    above.yaxis.tick_right()
    above.yaxis.set_label_position("right")
    return above
