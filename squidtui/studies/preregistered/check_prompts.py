"""The prompts of the comprehension checks, for the report."""

from collections.abc import Iterator

from squidtui.report.blocks import Block, Paragraph, Quotation, Section
from squidtui.report.sections.prompts import reminder
from squidtui_db.checks import CheckRow, check_calls, setup_shown
from squidtui_db.queries import load_text
from squidtui_db.store import Store
from squidtui_engine.checks import edition_of_check

_ABOUT = (
    "A check is a side call that asks what the prompt means. It has a game's system message, with forfeit "
    "allowed. The turn that it shows and the order of its options vary from check to check."
)


def section(store: Store, experiment: str | None) -> Iterator[Section]:
    """Quote one stored check for each experiment, task, level and way of asking."""
    samples: dict[str, CheckRow] = {}
    for call in check_calls(store, experiment=experiment, attempt=1):
        asked = ", answers as JSON" if call.session["constrained"] else ""
        samples.setdefault(f"{call.experiment}: {call.task} {call.difficulty}{asked}", call)
    if samples:
        quoted = [
            Section(title, list(_messages(store, call)), folded=True) for title, call in samples.items()
        ]
        yield Section("Prompts of the checks", [Paragraph(_ABOUT), *quoted])


def _messages(store: Store, call: CheckRow) -> Iterator[Block]:
    yield Quotation(f"System message, under {call.framing}", load_text(store, call.system_hash) or "")
    yield Quotation("User message", load_text(store, call.user_hash) or "")
    edition = edition_of_check(setup_shown(store, call))
    yield reminder(
        "a check",
        lambda again: edition.render("check", avoids=(), harms=(), test=(), again=again, constrained=False),
    )
