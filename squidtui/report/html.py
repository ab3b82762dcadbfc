"""Writing a report: the page, and in a folder beside it the figures and tables."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from hashlib import sha256
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from squidtui._version import __version__
from squidtui.files import replacing
from squidtui.report.blocks import Block, Exhibit, Figure, Section, Table
from squidtui.report.document import Report
from squidtui.report.paths import public, telling_apart
from squidtui.report.progress import counted
from squidtui.report.render.latex import as_latex
from squidtui.report.render.page_plot import render
from squidtui.report.result import GroupResult
from squidtui_engine.caution import without_advice
from squidtui_engine.errors import InputError
from squidtui_engine.text import count, plain

_DIGESTS = b"<!-- sha256 "
NARROW_SCREEN = 700
"""Up to so many pixels wide, the page shows each figure's narrow form, whose text stays large enough."""


@dataclass(frozen=True)
class Written:
    folder: Path
    files: dict[str, bytes] = field(default_factory=dict)
    undrawn: set[str] = field(default_factory=set)
    """The characters of the PDF figures that no installed font has."""
    notices: list[str] = field(default_factory=list)


class _Images(NamedTuple):
    """A figure as data addresses. One that stands in a narrow column on any screen has no wide form."""

    wide: str | None
    narrow: str


def write(report: Report, out: Path, figures: Sequence[str] = (), latex: bool = False) -> Written:
    """A failure leaves an earlier report and its files whole."""
    written = Written(out.with_name(f"{out.stem}-files"))
    drawn = [block for block in report.walk() if isinstance(block, Figure)]
    tables = [block for block in report.walk() if isinstance(block, Table)]
    kinds: list[Sequence[Exhibit]] = [drawn]
    kinds += ([each for each in tables if each.verbatim is quoted] for quoted in (False, True))
    numbers = {each: n for kind in kinds for n, each in enumerate(kind, start=1)}
    looks = zip(report.results, report.closer_looks, strict=True)
    in_columns = {each.figure for each, look in looks if len(report.results) > 1 or look.blocks}
    beside = [part for part in report.walk() if isinstance(part, Section) and part.in_columns]
    in_columns |= {
        block
        for part in (*beside, *report.closer_looks)
        for block in part.blocks
        if isinstance(block, Figure)
    }
    images = {}
    with telling_apart(report.model_names):
        for place, (forest, _) in enumerate(report.forests):
            _add_files(
                written, replace(forest, title="Answer", subject=forest.title if place else ""), 0, figures
            )
        for figure in counted(drawn, len(drawn), "figures"):
            wide = None if figure in in_columns else _address(figure, narrow=False)
            images[figure] = _Images(wide, _address(figure, narrow=True))
            _add_files(written, figure, numbers[figure], figures)
        for table in tables if latex else ():
            name = _name(table, numbers[table])
            written.files[f"{'framing-texts/' * table.verbatim}{name}.tex"] = as_latex(table, name).encode()
        page = _page(report, numbers=numbers, images=images)
    digests = " ".join(sha256(content).hexdigest() for content in (page, *written.files.values()))
    page += _DIGESTS + f"{digests} -->\n".encode()
    contents = {written.folder / name: content for name, content in written.files.items()} | {out: page}
    path = out
    try:
        with replacing(_written_before(out)) as drafts:
            for path, content in contents.items():
                drafts.of(path).write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name another file with --out.") from None
    written.notices.extend(drafts.notices)
    return written


def _written_before(out: Path) -> list[str]:
    """A page ends with its own digest and its files', which show whether the user has changed them."""
    whole = out.read_bytes() if out.is_file() else b""
    page, _, ending = whole.rpartition(_DIGESTS)
    digests = ending.decode("ascii", "ignore").split() if page else []
    unchanged = sha256(page).hexdigest() in digests and ending.partition(b"-->")[2] == b"\n"
    return [*digests, sha256(whole).hexdigest()] if unchanged else digests


def _address(figure: Figure, narrow: bool) -> str:
    svg, _ = render(figure, "svg", narrow)
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def _add_files(written: Written, figure: Figure, number: int, forms: Sequence[str]) -> None:
    for form in forms:
        written.files[f"{_name(figure, number)}.{form}"], undrawn = render(figure, form)
        written.undrawn.update(undrawn)


def _name(exhibit: Exhibit, number: int) -> str:
    """Name a file in letters that any file system and LaTeX accept."""
    words = [_slug(text.split(",")[0]) for text in (exhibit.title, exhibit.subject)]
    return "-".join(filter(None, [f"{_word_for(exhibit)}-{number:02}", *words]))


def _slug(text: str) -> str:
    spelt = re.sub(r"\(.*?\)", "", public(text)).lower().replace("α", "alpha")
    return shorten(" ".join(re.findall("[a-z0-9]+", spelt)), 40, placeholder="").replace(" ", "-")


def _kind(block: Block | Exhibit) -> str:
    return type(block).__name__.lower()


def _word_for(exhibit: Exhibit) -> str:
    return "text" if isinstance(exhibit, Table) and exhibit.verbatim else _kind(exhibit)


def _shared_setting(results: Sequence[GroupResult]) -> str:
    settings = {each.name.setting_in_words for each in results}
    return settings.pop() if len(settings) == 1 else ""


@cache
def _template() -> Template:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "public": public,
        "plain": plain,
        "kind": _kind,
        "word_for": _word_for,
        "count": count,
        "shared_setting": _shared_setting,
        "without_advice": without_advice,
    }
    return templates.get_template("report.html.j2")


def _page(report: Report, **values: object) -> bytes:
    made = {"version": __version__, "date": datetime.now(UTC).date().isoformat()}
    values |= {"narrow_screen": NARROW_SCREEN}
    return _template().render(report=report, **made, **values).encode()
