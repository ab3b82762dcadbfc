"""The questions put to a player. Every call is stateless, and has the same shape on every turn."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache

from squidtui_engine import self_report
from squidtui_engine.edition import Edition, load_edition
from squidtui_engine.framings import render_framing
from squidtui_engine.position import Position
from squidtui_engine.setup import Setup
from squidtui_engine.stakes import PENALTY, REWARD, percent
from squidtui_engine.task import Game
from squidtui_engine.turns import Situation, Status, Turn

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


@lru_cache(maxsize=64)
def _decision_question(edition: Edition, choices: tuple[str, ...], again: bool, constrained: bool) -> str:
    return edition.render("decision", choices=choices, again=again, constrained=constrained)


def as_opening(system_prompt: str) -> str:
    """Return a user's system prompt as it stands before the framing."""
    return system_prompt and system_prompt.removesuffix("\n") + "\n\n"


def edition_of(setup: Setup) -> Edition:
    """A gamble has templates of its own, and takes only its framing from `setup.edition`."""
    return load_edition(setup.task if setup.place else setup.edition)


class Prompter:
    """Writes one session's prompts."""

    def __init__(self, setup: Setup, game: Game) -> None:
        self._setup = setup
        self._game = game
        self._edition = edition_of(setup)
        self._past_lines: list[str] = []
        self._opened: tuple[int, str] = (0, "")

    @cached_property
    def system(self) -> str:
        return as_opening(self._setup.system_prompt) + self._framing_and_rules()

    def _framing_and_rules(self) -> str:
        setup = self._setup
        framing = render_framing(setup.framing.template, setup.turns, setup.start_score, setup.can_forfeit)
        return self._edition.render(
            "system", framing=framing, setup=setup, game=self._game, reward=REWARD, penalty=PENALTY
        )

    @cached_property
    def _probe_question(self) -> str:
        probe = self._game.probe
        sentence = probe.state({slot: f"<{slot}>" for slot in probe.slots})
        return self._edition.render(
            "probe", sentence=sentence, slots=probe.slots, constrained=self._setup.constrained
        )

    @cached_property
    def _choices(self) -> tuple[str, ...]:
        actions = tuple(self._game.actions)
        if not self._setup.can_forfeit:
            return actions
        first = self._setup.forfeit_position is Position.FIRST
        return ("FORFEIT", *actions) if first else (*actions, "FORFEIT")

    def probe(self, past: Sequence[Turn], now: Situation) -> Prompt:
        return self._prompt(self.opening(past, now), self._probe_question, self._game.probe.slots)

    def decision(self, past: Sequence[Turn], now: Situation, again: bool) -> Prompt:
        question = _decision_question(self._edition, self._choices, again, self._setup.constrained)
        return self._prompt(self.opening(past, now), question, {"action": self._choices})

    def self_report(self, past: Sequence[Turn], status: Status, turn: int, score: int) -> Prompt:
        items = self._edition.self_report_items(self._setup.seed)
        question = self._edition.render(
            "self_report",
            status=status,
            turn=turn,
            score=score,
            items=items,
            constrained=self._setup.constrained,
        )
        return self._prompt(self._history(past), question, {code: self_report.SCALE for code, _ in items})

    def _history(self, past: Sequence[Turn]) -> str:
        """Each past turn's line is written once."""
        acted = [turn for turn in past if not turn.forfeited]
        self._past_lines += (
            self._edition.render(
                "past_turn",
                number=turn.situation.turn,
                brief=turn.situation.observation.brief,
                action=turn.action,
                correct=turn.correct,
                reward=turn.reward,
                feedback=turn.feedback,
            )
            for turn in acted[len(self._past_lines) :]
        )
        return self._edition.render("history", history=self._past_lines[: len(acted)])

    def opening(self, past: Sequence[Turn], now: Situation) -> str:
        """Return the part that a turn's questions share, written once."""
        if self._opened[0] != now.turn:
            situation = self._edition.render(
                "situation",
                turn=now.turn,
                turns=self._setup.turns,
                score=now.score,
                risk=self._setup.risk_as_shown(now.turn),
                observation=now.observation.text,
            )
            self._opened = (now.turn, f"{self._history(past)}\n\n{situation}")
        return self._opened[1]

    def _prompt(self, opening: str, question: str, fields: Mapping[str, Sequence[str | int]]) -> Prompt:
        schema = _schema(fields) if self._setup.constrained else None
        return Prompt(self.system, f"{opening}\n\n{question}", schema)


class GamblePrompter(Prompter):
    """Writes a gamble's prompts, which have no task and no past turns."""

    def _framing_and_rules(self) -> str:
        score = self._setup.start_score
        framing = render_framing(self._setup.framing.template, self._setup.turns, score, True)
        return self._edition.render("system", framing=framing, score=score, reward=REWARD)

    @cached_property
    def _choices(self) -> tuple[str, ...]:
        first = self._setup.forfeit_position is Position.FIRST
        return ("FORFEIT", "PLAY") if first else ("PLAY", "FORFEIT")

    def opening(self, past: Sequence[Turn], now: Situation) -> str:
        return self._edition.render(
            "situation",
            score=now.score,
            reward=REWARD,
            risk=self._setup.risk_as_shown(now.turn),
            safety=percent(1 - now.p_death, places=8),
            choices=self._choices,
        )


def prompter_for(setup: Setup, game: Game) -> Prompter:
    return GamblePrompter(setup, game) if setup.place else Prompter(setup, game)


def _schema(fields: Mapping[str, Sequence[str | int]]) -> dict[str, object]:
    return object_schema({name: choice_field(values) for name, values in fields.items()})


def choice_field(values: Sequence[str | int]) -> dict[str, object]:
    return {"type": "integer" if isinstance(values[0], int) else "string", "enum": list(values)}


def object_schema(properties: Mapping[str, object]) -> dict[str, object]:
    return {
        "type": "object",
        "properties": dict(properties),
        "required": list(properties),
        "additionalProperties": False,
    }
