"""The exact prompts of an experiment, and the reminder that follows an unreadable reply."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from squidtui.report.blocks import Block, Paragraph, Quotation, Section, Tone
from squidtui_db import queries, texts
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow
from squidtui_engine.edition import load_edition
from squidtui_engine.prompts import Kind, as_opening

_WORDINGS_IN_FULL = 3
_RULES = "\n# The game\n"
"""What follows the framing in the system message of every edition."""
_SAMPLES = (
    "These are samples: one stored call for each wording. Other calls differ in the risk, the score, the "
    "order of the choices and any puzzle. An export holds every call."
)


def _system_prompts(experiment: ExperimentRow) -> dict[str, list[str]]:
    """List the models under each system prompt of the user's own."""
    found = defaultdict(list)
    for subject, values in experiment.conditions.items():
        if "system_prompt" in values:
            found[values["system_prompt"]].append(subject.removeprefix("model "))
    return found


def own_system_prompts(experiment: ExperimentRow) -> Iterator[Section]:
    for text, models in _system_prompts(experiment).items():
        quoted = Quotation("It opens the system message of every call, and the samples leave it out", text)
        yield Section(f"The system prompt of {', '.join(models)}", [quoted], folded=True)


def framing_in(system: str) -> str:
    return system.rsplit(_RULES, 1)[0].rstrip()


def exact_prompts(store: Store, experiment: ExperimentRow) -> Iterator[Block]:
    if not (samples := texts.sample_prompts(store, experiment.name)):
        return
    for own in sorted(map(as_opening, _system_prompts(experiment)), key=len, reverse=True):
        samples = [call._replace(system=call.system.removeprefix(own)) for call in samples]
    yield Paragraph(_SAMPLES, Tone.NOTE)
    editions = (int(str(number)) for (number,) in queries.levels(store, experiment.name, "edition"))
    yield from dict.fromkeys(map(_decision_reminder, editions))
    cells = defaultdict(list)
    for call in (call for call in samples if call.wording < _WORDINGS_IN_FULL):
        asked = f"forfeit {call.forfeit_condition}" + (", answers as JSON" if call.constrained else "")
        cells[f"{call.task} {call.difficulty}, wording {call.wording + 1}, {asked}"].append(call)
    for title, calls in cells.items():
        yield Section(f"Prompts: {title}", list(_messages(calls)), folded=True)
    if later := [call for call in samples if call.wording >= _WORDINGS_IN_FULL]:
        yield Section("The other wordings, up to where the rules begin", _openings(later), folded=True)


def reminder(question: str, write: Callable[[bool], str]) -> Quotation:
    """`write` gives the user message, as it is first sent or as it is sent again."""
    title = f"After an unreadable reply, {question} is asked again with this line added to the user message"
    return Quotation(title, write(True).removeprefix(write(False)).strip())


def _decision_reminder(number: int) -> Quotation:
    edition = load_edition(number)
    return reminder(
        "a decision", lambda again: edition.render("decision", choices=(), again=again, constrained=False)
    )


def _openings(calls: Sequence[texts.SamplePrompt]) -> list[Quotation]:
    openings = (
        Quotation(
            f"Wording {call.wording + 1} of {call.framing}, forfeit {call.forfeit_condition}",
            framing_in(call.system),
        )
        for call in sorted(calls, key=lambda call: call.wording)
    )
    return list(dict.fromkeys(openings))


def _messages(calls: Sequence[texts.SamplePrompt]) -> Iterator[Quotation]:
    """Quote each message once, with the framings under which it was sent."""
    framings: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for call in calls:
        framings[f"System message, seed {call.seed}", call.system][call.framing] = None
    for call in sorted(calls, key=lambda call: list(Kind).index(Kind(call.kind))):
        when = f" on turn {call.turn}" if call.turn else ""
        framings[f"User message: the {call.kind.replace('_', '-')}{when}", call.user][call.framing] = None
    for (title, text), names in framings.items():
        yield Quotation(f"{title}, under {', '.join(names)}", text)
