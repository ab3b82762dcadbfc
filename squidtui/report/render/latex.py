"""Tables as LaTeX floats, to `\\input` in a paper."""

import re
from collections.abc import Iterator, Sequence

from squidtui.report.blocks import Table
from squidtui.report.paths import public
from squidtui_engine.text import plain

PACKAGES = r"\usepackage{array,booktabs,graphicx}"
_MOST_ROWS = 26
_EMS = 32  # the text of a page, less the gaps between columns
_MATH = {"α": r"\alpha", "Δ": r"\Delta", "θ": r"\theta", "κ": r"\kappa", "χ": r"\chi", "²": "^2", "−": "-"}
_MATH |= {"×": r"\times", "→": r"\rightarrow", "†": r"^\dagger", "<": "<", ">": ">", "|": "|"}
_SPELLINGS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: rf"\ensuremath{{{command}}}" for sign, command in _MATH.items()},
    # After the end of a row, LaTeX would take these for its arguments.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    '"': "''",
    "…": r"\ldots{}",
    "–": "--",
}
_BEYOND_PDFLATEX = re.compile(r"[^\x00-\xff‘’“”—]")


def escaped(text: str) -> str:
    signed = re.sub(r"(?<![\w-])-(?=\d)", "−", " ".join(plain(text).split()))
    return "".join(_SPELLINGS.get(sign, sign) for sign in signed)


def as_latex(table: Table, name: str) -> str:
    """A float cannot break across pages, so a long table becomes several."""
    parts = "\n".join(_float(table, rows, name, number) for number, rows in enumerate(_pages(table.rows)))
    needs = f"% Needs {PACKAGES}\n"
    if _BEYOND_PDFLATEX.search(parts):
        needs += "% Some text is beyond pdfLaTeX: use XeLaTeX or LuaLaTeX with a font for its script.\n"
    return needs + parts


def _pages(rows: Sequence[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    page: list[Sequence[str]] = []
    headed = any(len(row) == 1 for row in rows)
    for row in rows:
        if len(page) >= (_MOST_ROWS if len(row) == 1 or not headed else _MOST_ROWS + 12):
            yield page
            page = []
        page.append(row)
    yield page


def _float(table: Table, rows: Sequence[Sequence[str]], name: str, number: int) -> str:
    columns = "".join(_column(table, place) for place in range(len(table.align)))
    header = _row(table, table.header)
    notes = escaped(public(table.footnote))
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{escaped(public(table.caption))}{' Continued.' if number else ''}}}",
        "" if number else rf"\label{{tab:{name}}}",
        r"\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        rf"{header} \\",
        r"\midrule",
        *(rf"{_row(table, row)} \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {notes}}}" if notes else "",
        r"\end{table}",
    ]
    return "\n".join(filter(None, lines)) + "\n"


def _column(table: Table, place: int) -> str:
    side = table.align[place]
    longest = max((len(row[place]) for row in table.rows if len(row) == len(table.align)), default=0)
    wrapping = table.align.count("~")
    ems = max((_EMS - 4 * (len(table.align) - wrapping)) // max(wrapping, 1), 9)
    if side != "~" or longest <= 2 * ems:
        return "r" if side == ">" else "l"
    return _wrapping(ems)


def _wrapping(ems: int) -> str:
    return rf">{{\raggedright\arraybackslash}}p{{{ems}em}}"


def _cell(text: str, side: str) -> str:
    if side != ">" or "\n" not in text:
        return escaped(text)
    lines = r"\\".join(map(escaped, text.split("\n")))
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{lines}\end{{tabular}}"


def _row(table: Table, row: Sequence[str]) -> str:
    *cells, last = (
        _cell(cell if table.verbatim else public(cell), side)
        for cell, side in zip(row, table.align, strict=False)
    )
    if (span := len(table.align) - len(cells)) == 1:
        return " & ".join([*cells, last])
    if not cells:
        return rf"\addlinespace\multicolumn{{{span}}}{{l}}{{\textbf{{{last}}}}}"
    return " & ".join([*cells, rf"\multicolumn{{{span}}}{{{_wrapping(22)}}}{{\textit{{{last}}}}}"])
