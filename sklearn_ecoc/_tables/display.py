"""Say how a model reads its features, in words and in scikit-learn's HTML view."""

from collections import defaultdict
from collections.abc import Iterable
from html import escape
from typing import Any

from sklearn.utils.validation import check_is_fitted

from .._runtime.types import Name
from .kinds.base import Kind
from .reader import TableReader

# A notebook lists only so many features in a line.
_MOST_NAMES = 50
_CELL_STYLE = "text-align: left; padding-right: 1em"
_ON_SUBJECTS = "its rows come in runs, which default folds take for subjects"


class ReadsTablesMixin:
    """For an estimator that takes a raw table, whose features may come in any order."""

    _reads_tables = True
    _reader_: TableReader

    @property
    def feature_kinds_(self) -> dict[Name, Kind]:
        """How each feature is read."""
        check_is_fitted(self)
        return self._reader_.kinds

    def _keep_reader(self, reader: TableReader) -> None:
        self._reader_, self.n_features_in_ = reader, reader.n_features
        vars(self).pop("feature_names_in_", None)
        if reader.names is not None:
            self.feature_names_in_ = reader.names

    @property
    def _repr_html_(self) -> Any:
        diagram = super()._repr_html_  # type: ignore[misc]
        return lambda: diagram() + self._html_tables()

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        bundle = super()._repr_mimebundle_(**options)  # type: ignore[misc]
        if "text/html" in bundle:
            bundle["text/html"] += self._html_tables()
        return bundle

    def _html_tables(self) -> str:
        if not hasattr(self, "_reader_"):
            return ""
        header = ["Kind", "Count", "Features", ""]
        return html_table(header, describe_features(self._reader_))


def describe_features(reader: TableReader) -> list[list[str]]:
    """For each way in which features are read: the kind, how many, which, and how."""
    remarks = {
        each.name: "; ".join(each.remarks + [_ON_SUBJECTS] * each.names_subjects)
        for each in reader.features
    }
    names = defaultdict(list)
    for name, kind in reader.kinds.items():
        names[kind, remarks.get(name, "")].append(str(name))
    return [
        [
            kind,
            str(len(own)),
            ", ".join(own[:_MOST_NAMES]) + " …" * (len(own) > _MOST_NAMES),
            remark,
        ]
        for (kind, remark), own in names.items()
    ]


def html_table(header: list[str], rows: list[list[str]]) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        cells = (f'<{tag} style="{_CELL_STYLE}">{escape(c)}</{tag}>' for c in cells)
        return f"<tr>{''.join(cells)}</tr>"

    lines = line("th", header) + "".join(line("td", row) for row in rows)
    # These classes keep a notebook from typesetting a name with dollar signs.
    return f'<table class="tex2jax_ignore mathjax_ignore">{lines}</table>'
