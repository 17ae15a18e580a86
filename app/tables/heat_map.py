"""A board's cells as an HTML table, in which each cell is shaded by its regret and links to its study."""

from collections.abc import Callable
from html import escape

from app.text import duration
from core.board.board import Board, Cell
from core.board.tables import cell_text, gap_text, ratio_cell_text
from core.charts.board import shade
from core.evaluation.metrics import INFEASIBILITY

Writer = Callable[[Cell], str]


def views(board: Board) -> dict[str, Writer]:
    """Return the figures that the cells can show, by title, each with the function that writes it."""
    found: dict[str, Writer] = {}
    if any(cell.ratio is not None for cell in board.cells):
        found["Against the baseline"] = ratio_cell_text
    found[board.metric.name] = lambda cell: cell_text(cell, board.metric)
    if any(cell.infeasibility for cell in board.cells):
        found[INFEASIBILITY.name] = lambda cell: INFEASIBILITY.write(cell.infeasibility or 0.0)
    return found | {"Time to train": lambda cell: duration(cell.train_seconds)}


def heat_map_html(board: Board, write: Writer) -> str:
    heads = "".join(f'<th scope="col">{escape(label)}</th>' for label in board.order)
    rows = (
        f'<tr><th scope="row">{escape(row.title)}</th>'
        + "".join(_cell(row.cells.get(label), board, write) for label in board.order)
        + "</tr>"
        for row in board.rows
    )
    return (
        '<div class="heat-map" role="region" aria-label="Problems against methods" tabindex="0"><table>'
        f'<thead><tr><th scope="col">Problem</th>{heads}</tr></thead><tbody>{"".join(rows)}</tbody></table></div>'
    )


def _cell(cell: Cell | None, board: Board, write: Writer) -> str:
    if cell is None:
        return f'<td class="gap"><span>{gap_text(cell)}</span></td>'
    text = escape(gap_text(cell) if cell.mean is None else write(cell))
    hint = escape(cell.reason or f"{board.metric.name}: {cell_text(cell, board.metric)}")
    inner = f'<a href="study?id={cell.studies[0]:d}">{text}</a>' if cell.studies else f"<span>{text}</span>"
    look = 'class="gap"' if cell.mean is None else f'style="background: {shade(cell)}"'
    return f'<td {look} title="{hint}">{inner}</td>'
