"""Show what a blend made of its features and members."""

import sys
from typing import Any

from .._tables.display import ReadsTablesMixin, describe_features, html_table


class BlendViewMixin(ReadsTablesMixin):
    """Adds ``report_`` to the HTML view, and prints what ``verbose`` asks for."""

    report_: dict[str, list[Any]]

    def _report_lines(self) -> list[list[str]]:
        return [
            [name, f"{accuracy:.1%}", f"{loss:.3f}", "kept" if is_kept else "not kept"]
            for name, accuracy, loss, is_kept in zip(
                *self.report_.values(), strict=True
            )
        ]

    def _print_features(self) -> None:
        for kind, _, names, remark in describe_features(self._reader_):
            how = f" ({remark})" if remark else ""
            print(f"{kind.capitalize()}{how}: {names}", file=sys.stderr)

    def _print_report(self) -> None:
        for line in self._report_lines():
            print(
                "{}: held-out accuracy {}, log loss {}, {}.".format(*line),
                file=sys.stderr,
            )

    def _html_tables(self) -> str:
        if not hasattr(self, "report_"):
            return ""
        header = ["Member", "Held-out accuracy", "Log loss", ""]
        return html_table(header, self._report_lines()) + super()._html_tables()
