"""Results that show as a small table: as text at a prompt, and as HTML in a notebook."""

import abc
import html
from collections.abc import Sequence

Row = Sequence[object]

_MOST_ROWS = 40


def shape_text(shape: Sequence[object] | None) -> str:
    return "[*]" if shape is None else f"[{', '.join('?' if size is None else str(size) for size in shape)}]"


class Tabular(abc.ABC):
    @abc.abstractmethod
    def _table(self) -> tuple[str, Row, Sequence[Row]]:
        """A title, the columns' names, and the rows."""

    def _cells(self) -> tuple[str, list[list[str]]]:
        title, columns, rows = self._table()
        cells = [[str(cell) for cell in row] for row in (columns, *rows[:_MOST_ROWS])] if rows else []
        if len(rows) > _MOST_ROWS:
            cells.append([f"and {len(rows) - _MOST_ROWS} more", *[""] * (len(columns) - 1)])
        return title, cells

    def __repr__(self) -> str:
        title, cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells)]
        lines = ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
        return "\n".join([title, *lines])

    def _repr_html_(self) -> str:
        title, cells = self._cells()
        rows = (
            "".join(f'<{tag} style="text-align: left">{html.escape(cell)}</{tag}>' for cell in row)
            for tag, row in zip(["th", *["td"] * len(cells)], cells)
        )
        return f"<p>{html.escape(title)}</p><table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
