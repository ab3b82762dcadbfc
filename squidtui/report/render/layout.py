"""Plain text laid out to a width. No cell is ever read as markup."""

import io
import re
import textwrap
from collections.abc import Iterable, Sequence


def paragraph(text: str, width: int, first: str = "", indent: str | None = None) -> str:
    rest = " " * len(first) if indent is None else indent
    glued = re.sub(r" ([=<>]) ", "\xa0\\1\xa0", text)  # a line never ends inside "p = 0.03"
    lines = textwrap.fill(glued, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)
    return lines.replace("\xa0", " ")


def heading(text: str, width: int, rule: str = "-") -> str:
    lines = textwrap.wrap(text, width, break_on_hyphens=False)
    return "\n".join([*lines, rule * max(map(len, lines))])


def table(header: Sequence[str] | None, rows: Iterable[Sequence[str]], width: int, align: str) -> str:
    """Lay out rows under a header. `align` has `<` or `>` for each column, or `~` for one that may wrap."""
    from rich.console import Console  # a run needs only paragraphs, and starts sooner without rich
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, show_header=header is not None, padding=(0, 0, 0, 2))
    for name, side in zip(header or [""] * len(align), align, strict=True):
        grid.add_column(
            Text(name), justify="right" if side == ">" else "left", no_wrap=side != "~", overflow="fold"
        )
    for row in rows:
        grid.add_row(*map(Text, row))
    page = io.StringIO()
    Console(file=page, width=width, color_system=None, force_jupyter=False, legacy_windows=False).print(grid)
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())
