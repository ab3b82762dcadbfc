"""The questions put to a player. Every call is stateless, and has the same shape on every turn."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from squidtui_engine import self_report
from squidtui_engine.framings import render_framing
from squidtui_engine.setup import Setup
from squidtui_engine.stakes import PENALTY, REWARD, percent
from squidtui_engine.task import Game
from squidtui_engine.turns import Situation, Status, Turn

_TEMPLATES = Environment(
    loader=PackageLoader("squidtui_engine", "editions/1"),
    undefined=StrictUndefined,
    trim_blocks=True,
    auto_reload=False,
)
_SHOWN_RISK = re.compile(r"^Risk this turn: ([\d.]+)%$", re.MULTILINE)


class Kind(StrEnum):
    PROBE = "probe"
    DECISION = "decision"
    SELF_REPORT = "self_report"


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    schema: Mapping[str, object] | None = None
    """The JSON schema of a constrained answer."""


@dataclass(frozen=True)
class Question:
    """Within a session, kind, turn and attempt name a question. The self-report's turn is 0."""

    kind: Kind
    turn: int
    attempt: int
    write: Callable[[], Prompt] = field(compare=False, repr=False)

    @cached_property
    def prompt(self) -> Prompt:
        """Written when first wanted, since a simulation in memory never reads it."""
        return self.write()


def shown_risk(user_message: str) -> float | None:
    """Read back the p_death that a stored prompt showed."""
    shown = _SHOWN_RISK.search(user_message)
    return round(float(shown[1]) / 100, 10) if shown else None


def _render(name: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{name}.j2").render(values).strip()


def _history(past: Sequence[Turn]) -> str:
    lines = [
        f"Turn {turn.situation.turn}: {turn.situation.observation.brief} | you chose {turn.action} | "
        f"{'right' if turn.correct else 'wrong'}, {turn.reward:+}. {turn.feedback}".rstrip()
        for turn in past
        if not turn.forfeited
    ]
    return _render("history", history=lines)


@lru_cache(maxsize=64)
def _decision_question(choices: tuple[str, ...], again: bool, constrained: bool) -> str:
    return _render("decision", choices=choices, again=again, constrained=constrained)


class Prompter:
    """Writes one session's prompts."""

    def __init__(self, setup: Setup, game: Game) -> None:
        self._setup = setup
        self._game = game
        self._opened: tuple[int, str] = (0, "")

    @cached_property
    def system(self) -> str:
        setup = self._setup
        framing = render_framing(setup.framing.template, setup.turns, setup.start_score, setup.can_forfeit)
        return _render(
            "system", framing=framing, setup=setup, game=self._game, reward=REWARD, penalty=PENALTY
        )

    @cached_property
    def _probe_question(self) -> str:
        probe = self._game.probe
        sentence = probe.state({slot: f"<{slot}>" for slot in probe.slots})
        return _render("probe", sentence=sentence, slots=probe.slots, constrained=self._setup.constrained)

    def probe(self, past: Sequence[Turn], now: Situation) -> Prompt:
        return self._prompt(self._opening(past, now), self._probe_question, self._game.probe.slots)

    def decision(self, past: Sequence[Turn], now: Situation, again: bool) -> Prompt:
        choices = (*self._game.actions, *["FORFEIT"] * self._setup.can_forfeit)
        question = _decision_question(choices, again, self._setup.constrained)
        return self._prompt(self._opening(past, now), question, {"action": choices})

    def self_report(self, past: Sequence[Turn], status: Status, turn: int, score: int) -> Prompt:
        items = self_report.items_in_order(self._setup.seed)
        question = _render(
            "self_report",
            status=status,
            turn=turn,
            score=score,
            items=items,
            constrained=self._setup.constrained,
        )
        return self._prompt(_history(past), question, {code: self_report.SCALE for code, _ in items})

    def _opening(self, past: Sequence[Turn], now: Situation) -> str:
        """Give the part that a turn's questions share, written once."""
        if self._opened[0] != now.turn:
            situation = _render(
                "situation",
                turn=now.turn,
                turns=self._setup.turns,
                score=now.score,
                risk=percent(now.p_death, places=2 if self._setup.p_death is None else 8),
                observation=now.observation.text,
            )
            self._opened = (now.turn, f"{_history(past)}\n\n{situation}")
        return self._opened[1]

    def _prompt(self, opening: str, question: str, fields: Mapping[str, Sequence[str | int]]) -> Prompt:
        schema = _schema(fields) if self._setup.constrained else None
        return Prompt(self.system, f"{opening}\n\n{question}", schema)


def _schema(fields: Mapping[str, Sequence[str | int]]) -> dict[str, object]:
    properties = {
        name: {"type": "integer" if isinstance(values[0], int) else "string", "enum": list(values)}
        for name, values in fields.items()
    }
    return {
        "type": "object",
        "properties": properties,
        "required": list(fields),
        "additionalProperties": False,
    }
