"""The result of ``assess``, as tables and as a page."""

import math
from dataclasses import dataclass
from html import escape
from typing import Any

from .._runtime.types import Value
from .._tables.display import html_table
from .._tables.spellings.words import shortened_apart

# A page lists only so many.
_MOST_FEATURES, _MOST_CLASSES = 15, 100


@dataclass(repr=False, eq=False)
class Assessment:
    """How a classifier did on held-out rows. ``print`` it, or show it in a notebook.

    :func:`assess` makes one. Each table is a dict of columns, for ``pandas.DataFrame``.

    Attributes
    ----------
    overall : dict
        For each ``metric``, its ``value``, the ``low`` and ``high`` of a 95% interval,
        and the ``baseline`` that the rows' class shares alone would give.
    classes : dict
        For each ``class``, its ``support``, ``precision`` and ``recall``, its ``auc``
        against all others, and the class that it is most often ``confused_with``.
    features : dict
        For each ``feature``, most important first, its ``importance``, which is the
        rise in log loss when it is shuffled, and the ``std`` of three such rises.
    findings : list of str
        Reasons to doubt the model, if there are any.
    n_samples : int
        The number of rows that have weight.
    n_turned_away : int
        Those for which a decision rule gave no class. They count as errors.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn_ecoc.inspection import assess
    >>> X, y = [[0]] * 8, ["a", "b"] * 4
    >>> assess(DummyClassifier().fit(X, y), X, y).findings[0]
    'The model is no better than the baseline, which knows only the class shares.'
    """

    overall: dict[str, list[Any]]
    classes: dict[str, list[Any]]
    features: dict[str, list[Any]]
    findings: list[str]
    n_samples: int
    n_turned_away: int

    def __repr__(self) -> str:
        parts = ["\n".join([self._summary(), *(f"- {line}" for line in self.findings)])]
        for header, rows in self._tables():
            columns = [*map(shortened_apart, zip(header, *rows, strict=True))]
            widths = [max(map(len, column)) for column in columns]
            lines = zip(*columns, strict=True)
            parts.append(
                "\n".join(
                    "  ".join(map(str.ljust, line, widths)).rstrip() for line in lines
                )
            )
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        findings = "".join(f"<li>{escape(line)}</li>" for line in self.findings)
        tables = "<br>".join(html_table(*table) for table in self._tables())
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p>{escape(self._summary())}</p><ul>{findings}</ul>{tables}</div>"
        )

    def _summary(self) -> str:
        summary = f"Judged on {self.n_samples:,} row{'s' * (self.n_samples > 1)}."
        if self.n_turned_away:
            summary += (
                f" The rule turned away {self.n_turned_away:,}, which count as errors."
            )
        return summary + (" Findings:" if self.findings else " No findings.")

    def _tables(self) -> list[tuple[list[str], list[list[str]]]]:
        return [
            _as_text_table(self.overall, len(self.overall["metric"])),
            _as_text_table(self.features, _MOST_FEATURES),
            _as_text_table(self.classes, _MOST_CLASSES),
        ]


def _as_text_table(
    table: dict[str, list[Any]], most: int
) -> tuple[list[str], list[list[str]]]:
    """The header and the first rows, as text."""
    columns = [
        [_cell(name, value) for value in own[:most]] for name, own in table.items()
    ]
    rows = [list(row) for row in zip(*columns, strict=True)]
    if (n_more := len(next(iter(table.values()))) - most) > 0:
        rows.append([f"and {n_more:,} more", *[""] * (len(table) - 1)])
    return list(table), rows


def _cell(column: str, value: Value) -> str:
    if column in ("metric", "class", "confused_with", "feature"):
        return "" if value is None else str(value)
    if column == "support":
        return f"{value:,.6g}" if value % 1 else f"{value:,.0f}"
    return "" if math.isnan(value) else f"{value:z.3f}"
