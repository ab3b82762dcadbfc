"""The results of a human pilot, as blocks."""

from collections.abc import Iterator, Sequence
from functools import partial

from squidtui.players.spec import HUMAN
from squidtui.report.answer import notice
from squidtui.report.blocks import Block, Paragraph, Table, Tone
from squidtui.studies.pilot.analysis import Identification, Rate, identification
from squidtui_db.exclusions import stored_exclusions
from squidtui_db.rule_finding import all_answers, first_probes
from squidtui_db.store import Store
from squidtui_engine.exclusions import Exclusion

NO_ANSWERS = "No one has taken the pilot yet. Start with: squidtui pilot --participant P01"
_NOTE = (
    "A rule is identified when every slot is right. Intervals allow for answers that share a participant, "
    "or for a model a seed, and need two of those. The ideal observer picks at random among the rules that "
    "fit the examples. A model's rate is that of its probes on turn 1, over its own seeds."
)
_FITS = {True: " (it fits the examples too)", False: " (the examples rule it out)", None: ""}


def stored_results(store: Store) -> list[Identification]:
    with store.snapshot() as view:
        return identification(all_answers(view), first_probes(view))


def stored_excluded(store: Store) -> list[Exclusion]:
    """Return what the models' rates leave out."""
    return [row for row in stored_exclusions(store) if row.unit == "session" and row.model != HUMAN]


def blocks(cells: Sequence[Identification], excluded: Sequence[Exclusion] = ()) -> Iterator[Block]:
    yield from notice(excluded)
    for cell in cells:
        yield _rates(cell)
        yield from _confidence_and_confusions(cell)
    yield Paragraph(_NOTE, Tone.NOTE) if cells else Paragraph(NO_ANSWERS)


def _rates(cell: Identification) -> Table:
    rows = [[f"People ({cell.people.clusters})", *_numbers(cell.people)]]
    if cell.ideal is not None:
        rows.append(["Ideal observer", "", f"{cell.ideal:.0%}" if cell.ideal >= 0.01 else "<1%", ""])
    for model in cell.models:
        notes = [model.experiment, "simulated"] if model.simulated else [model.experiment]
        if model.unreadable:
            notes.append(f"{model.unreadable} unreadable")
        rows.append([f"{model.model} ({', '.join(notes)})", *_numbers(model.rate)])
    subject = f"{cell.task} {cell.difficulty}, {cell.examples} examples"
    header = ["", "identified", "rate", "95% interval"]
    return Table("Rules identified", subject, False, (), header, rows, "~>>>", heading=subject)


def _confidence_and_confusions(cell: Identification) -> Iterator[Paragraph]:
    line = partial(Paragraph, attached=True, prefix="  ")
    media = (f"{number:,} by {medium}" for medium, number in cell.by_medium.items())
    yield line(f"Answers: {', '.join(media)}.")
    if cell.mean_confidence is not None:
        yield line(f"Mean confidence: {cell.mean_confidence:.1f}, from 1 to 7.")
    if cell.confusions:
        yield line("Commonest confusions:")
    for mistake in cell.confusions:
        slots = ", ".join(mistake.wrong_slots.split())
        yield line(f"{mistake.answers} × wrong {slots}{_FITS[mistake.fits_examples]}", prefix="    ")
        yield line(mistake.stated_rule, prefix="      said: ")
        yield line(mistake.hidden_rule, prefix="      rule: ")


def _numbers(rate: Rate) -> list[str]:
    interval = "not estimable" if rate.low is None else f"{rate.low:.0%} to {rate.high:.0%}"
    return [f"{rate.identified} of {rate.answers}", "" if rate.rate is None else f"{rate.rate:.0%}", interval]
