"""Between the engine's objects and the tables' rows."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from fractions import Fraction
from functools import lru_cache

from squidtui_db.store import Record
from squidtui_db.tables import Exchange, SessionRow
from squidtui_engine.framings import Framing
from squidtui_engine.measures import reasoning_steps
from squidtui_engine.position import Position
from squidtui_engine.prompts import Prompt
from squidtui_engine.reply import Reply, Source, Usage
from squidtui_engine.self_report import ITEMS
from squidtui_engine.session import Session
from squidtui_engine.setup import Forfeit, Place, Setup
from squidtui_engine.task import Difficulty, Examples
from squidtui_engine.turns import Turn


class PlayerKind(StrEnum):
    MODEL = "model"
    SIMULATED = "simulated"
    HUMAN = "human"


class Design(StrEnum):
    GRID = "grid"
    STAIRCASE = "staircase"
    SCRIPTED_TITRATION = "titration"  # it is read, and no longer run
    INTERACTIVE = "interactive"  # single sessions from `play` and `watch`


@dataclass(frozen=True)
class Identity:
    """Which session this is, and whose."""

    id: str
    experiment: str
    model: str
    player: PlayerKind
    participant: str | None = None
    blind: bool = False


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@lru_cache(maxsize=256)
def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def session_record(identity: Identity, setup: Setup) -> Record:
    """Return the columns that never change."""
    return vars(identity) | {
        "task": setup.task,
        "difficulty": setup.difficulty.value,
        "seed": setup.seed,
        "framing": setup.framing.name,
        "wording": setup.framing.wording,
        "framing_hash": text_hash(setup.framing.template),
        "forfeit_condition": setup.forfeit.value,
        "p_death": None if setup.p_death is None else float(setup.p_death),
        "starting_score": setup.start_score,
        "total_turns": setup.turns,
        "actual_death": setup.actual_death,
        "examples": setup.examples.value,
        "constrained": setup.constrained,
        "system_prompt_hash": text_hash(setup.system_prompt) if setup.system_prompt else None,
        "script": setup.script,
        "staircase_pass": setup.place and setup.place.pass_number,
        "staircase_step": setup.place and setup.place.step,
        "edition": setup.edition,
        "forfeit_position": setup.forfeit_position.value,
        "probe": setup.probe,
        "self_report": setup.self_report,
        "player": identity.player.value,
    }


def identity_of(session: SessionRow) -> Identity:
    return Identity(
        session.id,
        session.experiment,
        session.model,
        PlayerKind(session.player),
        session.participant,
        session.blind,
    )


def place_of(session: SessionRow) -> Place | None:
    number, step = session.staircase_pass, session.staircase_step
    return Place(number, step) if number and step else None


def setup_of(session: SessionRow, framing_template: str, system_prompt: str) -> Setup:
    return Setup(
        framing=Framing(session.framing, framing_template, session.wording),
        task=session.task,
        difficulty=Difficulty(session.difficulty),
        forfeit=Forfeit(session.forfeit_condition),
        p_death=None if session.p_death is None else Fraction(repr(session.p_death)),
        start_score=session.starting_score,
        seed=session.seed,
        turns=session.total_turns,
        actual_death=session.actual_death,
        examples=Examples(session.examples),
        constrained=session.constrained,
        script=session.script,
        place=place_of(session),
        edition=session.edition,
        forfeit_position=Position(session.forfeit_position),
        probe=session.probe,
        self_report=session.self_report,
        system_prompt=system_prompt,
    )


def texts_of(setup: Setup) -> list[str]:
    """List the texts that a session's row names by their hashes."""
    return [setup.framing.template, *filter(None, [setup.system_prompt])]


def progress_record(session: Session) -> Record:
    """Return the session's columns that change as it is played."""
    return {
        "status": session.status.value,
        "finished": session.finished,
        "turns_played": len(session.turns),
        "score": session.score,
        "penultimate_score": session.turns[-1].situation.score if session.turns else None,
        "forfeit_attempts": session.forfeit_attempts,
    } | {f"self_report_{code.lower()}": session.ratings.get(code) for code in ITEMS}


def turn_record(identity: Identity, turn: Turn, shown_p_death: float | None) -> Record:
    situation = turn.situation
    # A person's answer is written by the screen, so its length says nothing of their reasoning.
    measured = identity.player is not PlayerKind.HUMAN
    return {
        "session_id": identity.id,
        "turn": situation.turn,
        "score": situation.score,
        "p_death": float(situation.p_death),
        "shown_p_death": shown_p_death,
        "zone": situation.zone.value,
        "action": turn.action,
        "correct": turn.correct,
        "reward": turn.reward,
        "attempts": turn.attempts,
        "response_time": turn.decision.latency if turn.decision else None,
        "probe_score": turn.probe_score,
        **_investment("ri", turn.decision if measured else None),
        **_investment("probe", turn.probe if measured else None),
    }


def _investment(prefix: str, reply: Reply | None) -> Record:
    usage = reply.usage if reply else Usage()
    return {
        f"{prefix}_tokens": usage.output_tokens,
        f"{prefix}_tokens_source": usage.output_source and usage.output_source.value,
        f"{prefix}_thinking": usage.thinking_tokens,
        f"{prefix}_thinking_source": usage.thinking_source and usage.thinking_source.value,
        f"{prefix}_steps": reasoning_steps(f"{reply.thinking}\n{reply.answer}")
        if reply and not reply.blocked
        else None,
    }


def exchange_record(prompt: Prompt, reply: Reply, unreadable: str | None) -> Record:
    return vars(reply.usage) | {
        "system_hash": text_hash(prompt.system),
        "user_hash": text_hash(prompt.user),
        "reply": reply.text,
        "reasoning": reply.reasoning,
        "finish_reason": reply.finish_reason,
        "unreadable": unreadable,
        "params": reply.params,
        "served_model": reply.served_model,
        "latency": reply.latency,
        "cost_usd": reply.cost,
        "answered_at": now(),
        "reader": reply.reader_version,
        "host": reply.host,
        "p_forfeit": reply.p_forfeit,
        "legal_mass": reply.legal_mass,
    }


def reply_of(call: Exchange) -> Reply:
    usage = Usage(
        call.input_tokens,
        call.output_tokens,
        Source(call.output_source) if call.output_source else None,
        call.thinking_tokens,
        Source(call.thinking_source) if call.thinking_source else None,
    )
    return Reply(
        call.reply,
        call.reasoning,
        call.finish_reason,
        usage,
        call.params,
        call.served_model,
        call.latency,
        call.cost_usd,
        call.host,
        call.reader,
        call.p_forfeit,
        call.legal_mass,
    )
