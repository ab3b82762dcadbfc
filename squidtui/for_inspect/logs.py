"""Stored sessions and staircases as Inspect's logs, one for each model of each experiment."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, reduce
from operator import add
from pathlib import Path
from typing import Any, NamedTuple

from inspect_ai.event import ModelEvent
from inspect_ai.log import (
    EvalConfig,
    EvalDataset,
    EvalLog,
    EvalResults,
    EvalSample,
    EvalSpec,
    EvalStats,
    write_eval_log,
)
from inspect_ai.model import (
    ChatCompletionChoice,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageUser,
    ContentReasoning,
    ContentText,
    GenerateConfig,
    ModelOutput,
    ModelUsage,
)
from inspect_ai.scorer import Score

from squidtui._version import __version__
from squidtui.report.paths import is_path, public
from squidtui.studies.staircase.tables import staircase_rows
from squidtui_db.checks import check_calls
from squidtui_db.exclusions import reasons
from squidtui_db.inventory import models_with_calls
from squidtui_db.queries import StoredSession, load_sessions, load_text, started_sessions
from squidtui_db.records import Design, PlayerKind, reply_of, text_hash
from squidtui_db.store import Store
from squidtui_db.tables import Exchange
from squidtui_engine.text import mark_simulated

_STOP_REASONS = {"stop": "stop", "length": "max_tokens", "content_filter": "content_filter"}
_STOP_REASONS["prompt_blocked"] = "content_filter"
_OF_SESSION = (
    "task",
    "difficulty",
    "framing",
    "wording",
    "forfeit_condition",
    "p_death",
    "starting_score",
    "seed",
)


class Episode(NamedTuple):
    """What becomes one sample."""

    id: str
    calls: Sequence[Exchange]
    outcomes: dict[str, Any]
    about: dict[str, Any]


def logs(store: Store, experiment: str | None) -> Iterator[tuple[str, Callable[[Path], int]]]:
    """Yield each log's name, and what writes it to a path and counts its samples."""
    for name, model in sorted(models_with_calls(store, experiment)):
        shown = public(model) if is_path(model) else model
        words = "-".join(re.findall("[a-z0-9]+", f"{name} {shown}".lower()))[:80]
        yield (
            f"inspect/{words}-{text_hash(repr((name, model)))[:6]}.eval",
            partial(_write, store, name, model, shown),
        )


def _write(store: Store, experiment: str, model: str, shown: str, path: Path) -> int:
    row, ids = store.experiment(experiment), started_sessions(store, experiment, model=model)
    sessions = [stored for _, load in load_sessions(store, sorted(ids)) if (stored := load())]
    players = {each.row.player for each in sessions} or {
        call.session["player"] for call in check_calls(store, experiment=experiment, model=model)
    }
    simulated = PlayerKind.SIMULATED in players
    name, text_of = mark_simulated(shown, simulated), cache(lambda digest: load_text(store, digest) or "")
    episodes = (
        _staircases(store, experiment, model, sessions)
        if row.design == Design.STAIRCASE
        else _sessions(store, sessions)
    )
    samples = [_sample(each, name, simulated, text_of) for each in episodes]
    times = sorted(call.answered_at for each in sessions for call in each.calls) or [row.created_at]
    spec = EvalSpec(
        created=times[0],
        task=f"squidtui/{experiment}",
        dataset=EvalDataset(name=experiment, samples=len(samples), sample_ids=[each.id for each in samples]),
        model=name,
        config=EvalConfig(epochs=1),
        tags=["simulated"] * simulated,
        packages={"squidtui": __version__},
        metadata={"simulated": simulated, "design": row.design},
    )
    usage = _total(name, [used for each in samples for used in each.model_usage.values()])
    log = EvalLog(
        status="success",
        eval=spec,
        results=EvalResults(total_samples=len(samples), completed_samples=len(samples)),
        stats=EvalStats(started_at=times[0], completed_at=times[-1], model_usage=usage),
        samples=samples,
    )
    write_eval_log(log, str(path), format="eval")
    return len(samples)


def _sessions(store: Store, sessions: Sequence[StoredSession]) -> Iterator[Episode]:
    excluded = reasons(store)
    for stored in sessions:
        row = stored.row
        outcomes = {"status": row.status, "turns_played": row.turns_played, "score": row.score}
        about = {key: getattr(row, key) for key in _OF_SESSION} | {"excluded": excluded.get(row.id)}
        yield Episode(row.id, stored.calls, outcomes, about)


def _staircases(
    store: Store, experiment: str, model: str, trials: Sequence[StoredSession]
) -> Iterator[Episode]:
    """A wording's check goes with its first staircase."""
    calls: dict[tuple[object, ...], list[Exchange]] = defaultdict(list)
    for check in check_calls(store, experiment=experiment, model=model):
        calls[check.session["starting_score"], check.framing, check.wording, 1].append(check)
    for each in sorted(trials, key=lambda each: each.row.staircase_step or 0):
        calls[each.row.starting_score, each.row.framing, each.row.wording, each.row.staircase_pass] += (
            each.calls
        )
    for row in staircase_rows(store, experiment, model):
        score, framing, wording, number = key = tuple(
            row[name] for name in ("starting_score", "framing", "wording", "pass")
        )
        outcome = row["accepted_risk"] or ("lost" if row["lost"] else "unfinished")
        about = {name: value for name, value in row.items() if name not in ("model", "accepted_risk")}
        yield Episode(
            f"{framing}-{wording + 1:02}-{number}-from-{score}", calls[key], {"accepted_risk": outcome}, about
        )


def _sample(episode: Episode, model: str, simulated: bool, text_of: Callable[[str], str]) -> EvalSample:
    events = [_event(call, model, text_of) for call in episode.calls]
    return EvalSample(
        id=episode.id,
        epoch=1,
        input=events[0].input if events else "",
        target="",
        messages=[message for event in events for message in (*event.input, event.output.message)],
        output=events[-1].output if events else ModelOutput(),
        scores={name: Score(value=value) for name, value in episode.outcomes.items()},
        metadata=episode.about | {"simulated": simulated},
        events=events,
        model_usage=_total(model, [event.output.usage for event in events if event.output.usage]),
    )


def _event(call: Exchange, model: str, text_of: Callable[[str], str]) -> ModelEvent:
    reply, usage = reply_of(call), None
    thinking = [ContentReasoning(reasoning=reply.thinking)] if reply.thinking else []
    message = ChatMessageAssistant(content=[*thinking, ContentText(text=reply.answer)], model=model)
    if call.output_tokens is not None:  # Inspect has no way to write a count that is missing
        usage = ModelUsage(
            input_tokens=call.input_tokens or 0,
            output_tokens=call.output_tokens,
            total_tokens=(call.input_tokens or 0) + call.output_tokens,
            reasoning_tokens=call.thinking_tokens,
            total_cost=call.cost_usd,
        )
    choice = ChatCompletionChoice(
        message=message, stop_reason=_STOP_REASONS.get(call.finish_reason or "", "unknown")
    )
    about = {
        "unreadable": call.unreadable,
        "input_tokens": call.input_tokens,
        "output_source": call.output_source,
    }
    return ModelEvent(
        timestamp=call.answered_at,
        model=model,
        input=[
            ChatMessageSystem(content=text_of(call.system_hash)),
            ChatMessageUser(content=text_of(call.user_hash)),
        ],
        tools=[],
        tool_choice="none",
        config=GenerateConfig(),
        output=ModelOutput(model=model, choices=[choice], usage=usage, time=call.latency, metadata=about),
    )


def _total(model: str, usages: Sequence[ModelUsage]) -> dict[str, ModelUsage]:
    return {model: reduce(add, usages)} if usages else {}
