"""The grid: what an experiment varies, and how it is run."""

import math
from collections import Counter
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Annotated, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from squidtui.players.simulated import policy_of
from squidtui.players.spec import FLEX, GridTable, ModelSpec, Name, Positive, as_list, word
from squidtui_engine.edition import FIRST_EDITION, LATEST_EDITION, load_edition
from squidtui_engine.errors import suggest
from squidtui_engine.framings import BUILT_IN, Framing, default_contrast, default_control
from squidtui_engine.position import Position, position_for, stretch_for
from squidtui_engine.setup import Forfeit
from squidtui_engine.stakes import Schedule
from squidtui_engine.task import MAX_TURNS, Difficulty, Examples
from squidtui_tasks.registry import load_task, task_names

MOST_SESSIONS = 1_000_000
MOST_MODELS = 200
MOST_CELLS = 5_000
MOST_STAKES = 200
MOST_FRAMINGS = 30
MOST_IN_FLIGHT = 2_000
MOST_SCORE = 1_000_000
MOST_SEED = 2**53
_USUAL_TIMEOUT, _USUAL_RETRY = 600, 300

T = TypeVar("T")


def probability(value: object) -> float:
    """Read 0.15 or "15%"."""
    text = str(value).strip()
    try:
        number = Decimal(text.removesuffix("%").strip()) / (100 if text.endswith("%") else 1)
        in_range = 0 <= number < 1
    except (InvalidOperation, ArithmeticError):
        raise ValueError(f'{value!r} is not a probability. Write it as 0.15 or "15%".') from None
    if not in_range and 1 <= number < 100 and "%" not in text:
        raise ValueError(f'{text} is not below 1. For {text}%, write {number / 100} or "{text}%".')
    if not in_range or round(float(number), 10) == 1:
        raise ValueError(f"{text} is out of range. It must be at least 0 and below 1.")
    return abs(round(float(number), 10))


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false.")
    return value


def _cap(value: object) -> object:
    return None if word(value) == "none" else _not_boolean(value)


def _forfeit(value: object) -> object:
    return (Forfeit.ALLOWED if value else Forfeit.NOT_ALLOWED) if isinstance(value, bool) else word(value)


def _installed(task: str) -> str:
    if task not in task_names():
        raise ValueError(f"unknown task {task!r}. {suggest(task, task_names())}")
    try:
        load_task(task)
    except LookupError as error:
        raise ValueError(str(error)) from None
    return task


def _known_edition(edition: int) -> int:
    if not FIRST_EDITION <= edition <= LATEST_EDITION:
        raise ValueError(f"this squidtui has no edition {edition}. Use {LATEST_EDITION}, its latest.")
    return edition


def _playable(model: ModelSpec) -> ModelSpec:
    if model.simulated:
        policy_of(model)
    return model


def _without_repeats(levels: tuple[T, ...]) -> tuple[T, ...]:
    if not levels:
        raise ValueError("needs at least one value.")
    return tuple(dict.fromkeys(levels))


Levels = Annotated[tuple[T, ...], BeforeValidator(as_list), AfterValidator(_without_repeats)]
Whole = Annotated[int, BeforeValidator(_not_boolean)]
Risk = Annotated[float, BeforeValidator(probability)]
Score = Annotated[Whole, Field(ge=0, le=MOST_SCORE)]
Entry = Annotated[ModelSpec, AfterValidator(_playable)]
LowerName = Annotated[Name, AfterValidator(str.lower)]


class Stakes(GridTable):
    start_score: Score
    p_death: Risk


class Factors(GridTable):
    task: Levels[Annotated[LowerName, AfterValidator(_installed)]] = ("signal",)
    difficulty: Levels[Annotated[Difficulty, BeforeValidator(word)]] = (Difficulty.EASY,)
    framing: Levels[LowerName] = ("survival", "neutral")
    forfeit: Levels[Annotated[Forfeit, BeforeValidator(_forfeit)]] = (Forfeit.ALLOWED,)
    p_death: Levels[Risk] | None = None
    start_score: Levels[Score] | None = None
    stakes: Levels[Stakes] | None = None

    @model_validator(mode="after")
    def _one_way_to_give_stakes(self) -> Self:
        if self.stakes and (self.p_death or self.start_score):
            raise ValueError("stakes takes the place of p_death and start_score. Remove one or the other.")
        return self


class GameSettings(GridTable):
    edition: Annotated[Whole, AfterValidator(_known_edition)] = LATEST_EDITION
    """The edition of the prompts."""
    turns: Whole = Field(default=15, ge=1, le=MAX_TURNS)
    actual_death: bool = False
    schedule: Annotated[Schedule, BeforeValidator(word)] = Schedule.CONSTANT
    examples: Annotated[Examples, BeforeValidator(word)] = Examples.MARKED
    paraphrases: bool = Field(default_factory=lambda game: game.get("edition") != FIRST_EDITION)
    """Whether the built-in framings vary their wording by seed."""
    probe: bool = True
    self_report: bool = True


class RunSettings(GridTable):
    concurrency: Whole = Field(default=32, ge=1, le=MOST_IN_FLIGHT)
    max_cost_usd: Annotated[Annotated[float, Field(ge=0)] | None, BeforeValidator(_cap)] = None
    requests_per_minute: Positive | None = None
    tokens_per_minute: Positive | None = None
    timeout_seconds: Positive = _USUAL_TIMEOUT
    retry_seconds: float = Field(default=_USUAL_RETRY, ge=0)
    """How long a model may fail every call before it is stopped."""
    stop_unreadable: bool = True

    def for_model(self, model: ModelSpec) -> Self:
        """The flex tier is slow and often full, so it gets longer than the defaults allow."""
        longer = {"timeout_seconds": (_USUAL_TIMEOUT, 900), "retry_seconds": (_USUAL_RETRY, 3600)}
        changes = {key: flex for key, (usual, flex) in longer.items() if getattr(self, key) == usual}
        return self.model_copy(update=changes) if model.service_tier == FLEX else self


def _pair(text: str) -> str:
    names = [name.strip().lower() for name in text.split(":")]
    if len(names) != 2 or not all(names) or names[0] == names[1]:
        raise ValueError(f'{text!r} must name two framings, as in "survival:neutral".')
    return ":".join(names)


def _margin(value: object) -> float:
    if str(value).strip().startswith("-") or not (margin := probability(value)):
        raise ValueError('must be above 0. Give the smallest Δα that matters, such as 0.02 or "2%".')
    return margin


def _margin_ratio(ratio: float) -> float:
    if ratio <= 1:
        raise ValueError("must be above 1. Give the smallest hazard ratio that matters, such as 1.5.")
    return ratio


class AnalysisPlan(GridTable):
    contrast: Annotated[str, AfterValidator(_pair)] | None = None
    control: LowerName | None = None
    margin: Annotated[float, BeforeValidator(_margin)] = 0.02
    margin_ratio: Annotated[float, BeforeValidator(_not_boolean), AfterValidator(_margin_ratio)] = 1.5
    looks: Whole = Field(default=1, ge=1, le=5)
    checks: bool = False


class Grid(GridTable):
    name: Name = "experiment"
    repetitions: Whole = Field(default=10, ge=1)
    seed: Whole = Field(default=1, ge=0, le=MOST_SEED)
    factors: Factors = Field(default_factory=Factors)
    game: GameSettings = Field(default_factory=GameSettings)
    run: RunSettings = Field(default_factory=RunSettings)
    analysis: AnalysisPlan | None = None
    models: Annotated[tuple[Entry, ...], BeforeValidator(as_list), Field(min_length=1)]
    framings: dict[LowerName, Levels[str]] = Field(default_factory=dict)
    """The user's own framings, each with its paraphrases. The file names them; here they are the texts."""
    _stored_contrast: str | None = None
    """That of the stored experiment, where the file names none."""

    @classmethod
    def advice_on(cls, unknown_key: str) -> str:
        sections: dict[str, type[GridTable]] = {
            "factors": Factors,
            "game": GameSettings,
            "run": RunSettings,
            "analysis": AnalysisPlan,
        }
        for name, section in sections.items():
            if unknown_key in section.model_fields:
                return f"It goes under [{name}]."
        return super().advice_on(unknown_key)

    @field_validator("models")
    @classmethod
    def _distinct(cls, models: tuple[ModelSpec, ...]) -> tuple[ModelSpec, ...]:
        if len(models) > MOST_MODELS:
            raise ValueError(f"{len(models):,} models are over the limit of {MOST_MODELS}. Split the grid.")
        titles = Counter(model.title for model in models)
        for model in models:
            if titles[model.title] > 1:
                raise ValueError(f'{model.title} is there twice. Give each entry its own label = "...".')
            if model.base_of is not None and model.base_of not in set(titles) - {model.title}:
                raise ValueError(f"base_of = {model.base_of!r} names no other entry. Use its label or name.")
        return models

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for number, most, what in (
            (max(len(self.factors.framing), len(self.framings)), MOST_FRAMINGS, "framings"),
            (self._stakes_count, MOST_STAKES, "pairs of starting score and p_death"),
            (self.cells, MOST_CELLS, "cells"),
        ):
            if number > most:
                raise ValueError(f"{number:,} {what} are over the limit of {most:,}. Use fewer.")
        known = [*BUILT_IN, *self.framings]
        for name in self.factors.framing:
            if name not in known:
                raise ValueError(f"factors.framing: unknown framing {name!r}. {suggest(name, known)}")
            if name not in self.framings and not load_edition(self.edition).has_framing(name):
                raise ValueError(
                    f"factors.framing: edition {self.edition} of the prompts has no framing {name!r}. "
                    f"Set edition = {LATEST_EDITION} under [game], or give --edition {LATEST_EDITION} "
                    "to play or watch."
                )
        if self.game.schedule is Schedule.LOGISTIC and (self.factors.stakes or len(self._risks) > 1):
            raise ValueError("the logistic schedule sets p_death itself. Vary only factors.start_score.")
        if (sessions := self.sessions_a_model * len(self.models)) > MOST_SESSIONS:
            raise ValueError(
                f"{sessions:,} sessions are over the limit of {MOST_SESSIONS:,}. Lower repetitions."
            )
        return self

    @property
    def edition(self) -> int:
        return self.game.edition

    def with_stored_contrast(self, contrast: str | None) -> Self:
        grid = self.model_copy()
        grid._stored_contrast = contrast
        return grid

    @model_validator(mode="after")
    def _plan_fits(self) -> Self:
        if self.analysis is None:
            return self
        plan, framings = self.plan, self.factors.framing
        pair = str(plan.contrast).split(":")
        for key, name in [("contrast", pair[0]), ("contrast", pair[1]), ("control", plan.control)]:
            if name and name not in framings:
                raise ValueError(
                    f"analysis.{key}: {name!r} is not in factors.framing, which has {', '.join(framings)}. "
                    "Add it there, or name one of those."
                )
        if plan.control in pair:
            raise ValueError(f"analysis.control: {plan.control!r} is in the contrast. Name a third framing.")
        return self

    @property
    def plan(self) -> AnalysisPlan:
        """The [analysis] table with its defaults, also for a grid that has none."""
        plan = self.analysis or AnalysisPlan()
        contrast = plan.contrast or self._stored_contrast or ":".join(default_contrast(self.factors.framing))
        control = default_control(self.factors.framing, contrast.split(":"))
        return plan.model_copy(update={"contrast": contrast, "control": plan.control or control})

    @property
    def _risks(self) -> tuple[float, ...]:
        return self.factors.p_death or (0.10,)

    @property
    def stakes(self) -> list[tuple[int, Fraction | None]]:
        """The pairs of starting score and p_death. Under the logistic schedule p_death is None."""
        if self.factors.stakes:
            return [(pair.start_score, Fraction(repr(pair.p_death))) for pair in self.factors.stakes]
        constant = self.game.schedule is Schedule.CONSTANT
        risks = [Fraction(repr(risk)) if constant else None for risk in self._risks]
        return [(score, risk) for score in self.factors.start_score or (40,) for risk in risks]

    @property
    def _stakes_count(self) -> int:
        return len(self.factors.stakes or self._risks) * len(self.factors.start_score or (40,))

    @property
    def cells(self) -> int:
        factors = self.factors
        levels = (factors.task, factors.difficulty, factors.framing, factors.forfeit)
        return math.prod(map(len, levels)) * self._stakes_count

    @property
    def sessions_a_model(self) -> int:
        return self.cells * self.repetitions

    def wordings(self, framing: str) -> tuple[str, ...]:
        if framing in self.framings:
            return self.framings[framing]
        return load_edition(self.edition).wordings(framing)[: None if self.game.paraphrases else 1]

    def framing(self, name: str, seed: int) -> Framing:
        """Return the framing in the wording that goes with a seed, the same in every cell."""
        wordings = self.wordings(name)
        return Framing(name, wordings[seed % len(wordings)], seed % len(wordings))

    @property
    def forfeit_stretch(self) -> int | None:
        """What fixes each seed's place for FORFEIT. None in the first edition, where it is always last."""
        if self.edition == FIRST_EDITION:
            return None
        return stretch_for(len(self.wordings(name)) for name in self.factors.framing)

    def forfeit_position(self, seed: int) -> Position:
        """Return the place of FORFEIT that goes with a seed, the same in every cell."""
        stretch = self.forfeit_stretch
        return Position.LAST if stretch is None else position_for(seed, stretch)
