"""A picture of the largest reasons for one prediction."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from .._inputs.frames.cells import is_missing
from .._runtime.options import check_count
from .._runtime.sklearn_private import num_samples
from .._runtime.types import Estimator, Rows, Value
from .._tables.spellings.words import as_text, shortened, shortened_apart
from ._features import explain_features
from ._inside import Inside
from ._plotting import BLUE, ORANGE, PLAIN_TEXT, new_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ExplanationDisplay:
    """Show the largest reasons for one prediction as bars.

    Make one with :meth:`from_estimator`.

    Parameters
    ----------
    reasons : list of str
        What each bar stands for, from the top down.
    contributions : array-like of shape (n_reasons,)
        The lengths of the bars. One above 0 speaks for the predicted class.
    predicted, versus : label
        The predicted class, and the one that it is compared with.

    Attributes
    ----------
    figure_ : matplotlib Figure
        The figure.
    ax_ : matplotlib Axes
        The axes with the bars.
    bars_ : matplotlib BarContainer
        The bars.

    See Also
    --------
    explain_features : The figures behind it, for any number of samples.

    Examples
    --------
    >>> from sklearn_ecoc import BlendedClassifier
    >>> from sklearn_ecoc.inspection import ExplanationDisplay
    >>> texts, desks = ["my lost card", "my high fee"] * 9, ["cards", "fees"] * 9
    >>> model = BlendedClassifier(random_state=0).fit(texts, desks)
    >>> ExplanationDisplay.from_estimator(model, ["a new card"]).reasons[0]
    'card'
    """

    def __init__(
        self,
        reasons: list[str],
        contributions: ArrayLike,
        predicted: Value,
        versus: Value,
    ) -> None:
        self.reasons = reasons
        self.contributions = contributions
        self.predicted = predicted
        self.versus = versus

    @classmethod
    def from_estimator(
        cls,
        model: Estimator,
        X: Rows,
        *,
        max_features: int = 10,
        background: Rows | None = None,
        ax: "Axes | None" = None,
    ) -> Self:
        """Draw why a fitted model prefers its prediction to the runner-up.

        Parameters
        ----------
        model : estimator
            Any that :func:`explain_features` takes.
        X : array-like of shape (1, n_features)
            One sample, such as ``X[5:6]``.
        max_features : int, default=10
            The most bars. A word of a text counts as a feature.
        background : array-like, default=None
            Rows to compare with, as in :func:`explain_features`.
        ax : matplotlib Axes, default=None
            Where to draw; a new figure by default.

        Returns
        -------
        display : ExplanationDisplay
            The display, drawn.
        """
        check_count("max_features", max_features)
        if not isinstance(X, str) and num_samples(X) != 1:
            raise ValueError(
                f"The display is of one sample, but X has {num_samples(X)}. Pass one "
                "row, such as X[:1]."
            )
        why = explain_features(model, X, background=background, by_word=True)
        shares = why.contributions.toarray()[0]
        order = np.argsort(-abs(shares), kind="stable")[:max_features]
        order, values = order[shares[order] != 0], _values(model, X, why.feature_names)
        reasons = []
        for at in order:
            name = f"x{at}" if why.feature_names is None else str(why.feature_names[at])
            value = f" = {shortened(values[name], 20)}" if name in values else ""
            reasons.append(shortened(name) + value)
        return cls(reasons, shares[order], why.predicted[0], why.versus[0]).plot(ax=ax)

    def plot(self, ax: "Axes | None" = None) -> Self:
        """Draw the display.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw; a new figure by default.

        Returns
        -------
        display : ExplanationDisplay
            This display.
        """
        shares, places = np.asarray(self.contributions), range(len(self.reasons))
        ax = new_axes(8, 1.6 + 0.3 * len(places)) if ax is None else ax
        self.bars_ = ax.barh(
            places, shares, color=[BLUE if s > 0 else ORANGE for s in shares]
        )
        ax.axvline(0, color="0.5", linewidth=0.8)
        ax.set_yticks(places, self.reasons, **PLAIN_TEXT)
        ax.yaxis.set_inverted(True)
        predicted, versus = shortened_apart([str(self.predicted), str(self.versus)])
        ax.set_title(f"{predicted}\nrather than {versus}", **PLAIN_TEXT)
        ax.set_xlabel("Against the prediction, or for it")
        self.ax_, self.figure_ = ax, ax.figure
        return self


def _values(model: Estimator, X: Rows, names: Any) -> dict[str, str]:
    """The sample's value of each feature that is explained, by its name."""
    inside = Inside.of(model)
    if inside.n_steps_before:  # They have changed the values that the user knows.
        return {}
    if (table_model := inside.table_model(X)) is not None:
        reader = table_model.reader
        cells = {
            str(name) if reader.has_names else f"x{name}": own[0]
            for name, own in reader.raw_cells(X).items()
        }
    else:
        row = X.toarray()[0] if sparse.issparse(X) else np.asarray(X)[0]
        names = (f"x{at}" for at in range(len(row))) if names is None else names
        cells = dict(zip(map(str, names), row, strict=True))
    return {name: _written(cell) for name, cell in cells.items()}


def _written(cell: Value) -> str:
    if np.ndim(cell) == 0 and is_missing(cell):
        return "(gap)"
    return f"{cell:.6g}" if isinstance(cell, float | np.floating) else as_text(cell)
