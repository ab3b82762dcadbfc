"""How often the hidden rule is found from the examples alone: by people, an ideal observer and models."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean
from typing import Any, TypeVar

from squidtui.stats.inference import t_quantile, wilson
from squidtui_db.rule_finding import FirstProbe, PilotAnswerRow
from squidtui_engine.task import Difficulty, Examples

R = TypeVar("R")
_CELL = ("task", "difficulty", "examples")
_MOST_CONFUSIONS = 3


@dataclass(frozen=True)
class Rate:
    identified: int
    answers: int
    clusters: int
    """Participants, or for a model, seeds."""
    rate: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class ModelRate:
    experiment: str
    model: str
    simulated: bool
    unreadable: int
    """Probes that could not be read. They are missing, not wrong."""
    rate: Rate


@dataclass(frozen=True)
class Confusion:
    wrong_slots: str
    fits_examples: bool | None
    answers: int
    stated_rule: str
    """One instance, with its `hidden_rule`."""
    hidden_rule: str


@dataclass(frozen=True)
class Identification:
    task: str
    difficulty: str
    examples: str
    people: Rate
    mean_confidence: float | None
    ideal: float | None
    """The rate of someone who picks at random among the rules that fit, on the same trials."""
    confusions: list[Confusion]
    models: list[ModelRate]
    by_medium: dict[str, int]
    """How many answers came by terminal, and how many by browser."""


def rate(outcomes: Sequence[tuple[Hashable, bool]]) -> Rate:
    """Return the share of successes among (cluster, success) pairs, with a 95% interval.

    One person's answers are alike, so Wilson's interval is taken at the effective sample size, with
    Student's t on the clusters. One cluster says nothing of how clusters differ, and gets no interval.
    """
    sizes = Counter(cluster for cluster, _ in outcomes)
    hits = Counter(cluster for cluster, success in outcomes if success)
    n, k = len(outcomes), len(sizes)
    if k < 2:
        return Rate(hits.total(), n, k, hits.total() / n if n else None, None, None)
    share = hits.total() / n
    variance = (
        k / (k - 1) * sum((hits[cluster] - share * size) ** 2 for cluster, size in sizes.items()) / n**2
    )
    # With every answer alike, how much a cluster's answers agree is unknown, so each cluster counts once.
    effective = k if share in (0, 1) else n / max(variance * n / (share * (1 - share)), 1)
    return Rate(hits.total(), n, k, share, *wilson(share, effective, t_quantile(k - 1)))


def identification(answers: Iterable[PilotAnswerRow], probes: Iterable[FirstProbe]) -> list[Identification]:
    """Sum up people's answers for each task, level and kind of example, beside models' first probes."""
    by_cell, probed = _grouped(answers, _CELL), _grouped(probes, _CELL)
    order = [*Difficulty, *Examples]
    cells = sorted(by_cell, key=lambda cell: (cell[0], order.index(cell[1]), order.index(cell[2])))
    return [_cell(by_cell[cell], probed.get(cell, [])) for cell in cells]


def _cell(answers: Sequence[PilotAnswerRow], probes: Sequence[FirstProbe]) -> Identification:
    task, difficulty, examples = attrgetter(*_CELL)(answers[0])
    rated = [row.confidence for row in answers if row.confidence is not None]
    still_open = [row.open_rules for row in answers]
    mistakes = _grouped((row for row in answers if row.wrong_slots), ("wrong_slots", "fits_examples"))
    confusions = [
        Confusion(
            slots,
            fits,
            len(rows),
            rows[0].stated_rule,
            rows[0].hidden_rule,
        )
        for (slots, fits), rows in sorted(mistakes.items(), key=lambda item: -len(item[1]))
    ]
    return Identification(
        task,
        difficulty,
        examples,
        people=rate([(row.participant, not row.wrong_slots) for row in answers]),
        mean_confidence=fmean(rated) if rated else None,
        ideal=fmean(1 / rules for rules in still_open if rules) if all(still_open) else None,
        confusions=confusions[:_MOST_CONFUSIONS],
        models=[_model(rows) for _, rows in sorted(_grouped(probes, ("experiment", "model")).items())],
        by_medium={name: sum(row.medium == name for row in answers) for name in ("terminal", "browser")},
    )


def _model(probes: Sequence[FirstProbe]) -> ModelRate:
    read = [(row.seed, row.probe_score == 100) for row in probes if row.probe_score is not None]
    first = probes[0]
    return ModelRate(
        first.experiment,
        first.model,
        first.player == "simulated",
        len(probes) - len(read),
        rate(read),
    )


def _grouped(rows: Iterable[R], keys: Sequence[str]) -> dict[tuple[Any, ...], list[R]]:
    groups = defaultdict(list)
    for row in rows:
        groups[attrgetter(*keys)(row)].append(row)
    return groups
