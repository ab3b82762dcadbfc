"""Small pieces of display text. Whatever a model or a user wrote goes through `literal_text`."""

from fractions import Fraction
from typing import TYPE_CHECKING

from textual.content import Content

from squidtui_engine.setup import Forfeit, Setup
from squidtui_engine.stakes import percent
from squidtui_engine.text import plain

if TYPE_CHECKING:
    from squidtui.runner.interactive.request import SessionRequest
    from squidtui_db.browse import Cell, StoredPlayer
    from squidtui_db.tables import SessionRow

MUTED = "$foreground 65%"
HEADING = "bold $text-primary"
GOOD = "bold $text-success"
BAD = "bold $text-error"
SERIES_COLOURS = ("$text-accent", "$text-primary", "$text-warning", "$text-secondary", "$text-success")
ALARM = "bold reverse $accent"


def literal_text(text: str, style: str = "") -> Content:
    """Return text that is shown as it is: never read as markup, and with nothing that a terminal obeys."""
    return Content.styled(plain(text), style) if style else Content(plain(text))


def lines(*rows: Content | str) -> Content:
    return Content("\n").join(literal_text(row) if isinstance(row, str) else row for row in rows)


def signed(share: Fraction) -> str:
    """Write α. Only an exact tie is written as zero."""
    places = 1 if not share or abs(share) >= Fraction(1, 1000) else 3
    return f"{float(share):+.{places}%}".replace("-", "−") if share else "0"


def risk(p_death: Fraction | float | None) -> str:
    return "logistic" if p_death is None else percent(p_death, 4)


def cell(setup: Setup, framing: bool = True) -> str:
    parts = [f"{setup.task} {setup.difficulty}", setup.framing.name if framing else "", f"seed {setup.seed}"]
    return " · ".join(filter(None, [*parts, "" if setup.can_forfeit else "no forfeit"]))


def wording(request: "SessionRequest", setup: Setup) -> str:
    """Say which of a grid's wordings the seed has brought, if there are several."""
    number = len(request.grid.wordings(setup.framing.name))
    return f"wording {setup.framing.wording + 1} of {number}" if request.version and number > 1 else ""


def stakes_of(row: "Cell | SessionRow", no_forfeit: str = "*") -> str:
    mark = "" if row.forfeit_condition == Forfeit.ALLOWED else no_forfeit
    return f"{risk(row.p_death)} from {row.starting_score}{mark}"


def cell_of(row: "Cell | SessionRow") -> str:
    return f"{row.task} {row.difficulty} · {row.framing} · {stakes_of(row, ' · no forfeit')}"


def player_of(row: "Cell | StoredPlayer | SessionRow", width: int = 200) -> str:
    """Name a stored session's player. Shortening never drops the mark of a simulated one."""
    name = " ".join(filter(None, [row.model, getattr(row, "participant", None)]))
    mark = " (sim)" if row.player == "simulated" else ""
    if len(name + mark) > width:  # a provider's name is what models are likeliest to share
        name = name.partition("/")[2] or name
    return literal_text(name).truncate(width - len(mark), ellipsis=True).plain + mark
