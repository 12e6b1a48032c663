"""Results as pandas frames, and as tables in a notebook."""

from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING, Any

from satreduct.errors import MissingExtraError

if TYPE_CHECKING:
    from pandas import DataFrame

SHOWN_ROWS, SHOWN_COLUMNS = 20, 30


def frame(*content: Any, **options: Any) -> "DataFrame":
    """`pandas.DataFrame`, which is imported only now."""
    try:
        from pandas import DataFrame
    except ModuleNotFoundError as error:
        raise MissingExtraError("A frame needs pandas: run pip install pandas.") from error
    return DataFrame(*content, **options)


class Tabular:
    """A result that a notebook shows as a table, with a headline above it and the notes on the input below."""

    _account: Callable[[], list[str]] = list  # `Problem` sets it; the notes can take time, so they wait to be read

    @property
    def notes(self) -> list[str]:
        """What the command line would say about the input."""
        return self._account()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_account": self.notes.copy}  # the notes, and not the whole problem behind them

    def to_frame(self) -> "DataFrame":
        raise NotImplementedError

    def _shown(self) -> tuple[str, "DataFrame"]:
        """The headline and the table."""
        return str(self).partition("\n")[0], self.to_frame()

    def _repr_html_(self) -> str | None:
        try:
            headline, shown = self._shown()
        except MissingExtraError:
            return None
        table = shown.to_html(max_rows=SHOWN_ROWS, max_cols=SHOWN_COLUMNS, border=0)
        # Without these classes a notebook would typeset whatever stands between two dollar signs.
        notes = "".join(f"<br>{escape(note)}" for note in self.notes)
        parts = f"<p><b>{escape(headline)}</b></p>{table}<small>{notes}</small>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{parts}</div>'
