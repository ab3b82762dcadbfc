"""A stored session as plain text. Prompts and replies are indented, so none can pass for a heading."""

from collections.abc import Iterator

from squidtui_db.browse import ListedSession, session_page
from squidtui_db.queries import StoredSession, load_session, load_text
from squidtui_db.records import PlayerKind, reply_of
from squidtui_db.store import Store
from squidtui_db.tables import CallRow, TurnRow
from squidtui_db.tidy import tidy_exchange
from squidtui_engine.errors import InputError
from squidtui_engine.prompts import Kind
from squidtui_engine.reading import FORFEIT
from squidtui_engine.stakes import Zone, percent
from squidtui_engine.text import count, mark_simulated, one_line, plain
from squidtui_engine.turns import Status


def heading(row: ListedSession) -> list[str]:
    """Say which session or trial this is, and how it ended."""
    player = mark_simulated(row.model, row.player == PlayerKind.SIMULATED)
    risk = "rising risk" if row.p_death is None else percent(row.p_death, 3)
    if row.staircase_pass:
        place = f"wording {row.wording + 1}, pass {row.staircase_pass}, step {row.staircase_step}"
        outcome = f"{place}, {'played' if row.status == Status.COMPLETED else row.status}"
    elif row.script is not None:
        outcome = f"trial, {row.status}"
    elif row.status == Status.FORFEITED:
        outcome = f"forfeited on turn {row.turns_played}, {_zone(row.forfeit_zone)}"
    else:
        outcome = f"{row.status}, {count(row.turns_played, 'turn')}"
    lines = [
        f"{row.id}  {one_line(player)} in {one_line(row.experiment)}",
        f"  {one_line(row.framing)}, {risk} from {row.starting_score}, seed {row.seed}: {outcome}",
    ]
    return [*lines, f"  Excluded: {one_line(row.excluded)}"] if row.excluded else lines


def heading_record(row: ListedSession) -> dict[str, object]:
    same = ("experiment", "model", "player", "task", "difficulty", "framing", "wording", "seed", "p_death")
    return (
        {"session_id": row.id}
        | {
            name: getattr(row, name)
            for name in (*same, "starting_score", "status", "turns_played", "excluded")
        }
        | {"pass": row.staircase_pass, "step": row.staircase_step}
    )


def transcript_record(store: Store, session_id: str) -> dict[str, object]:
    """Its calls have the keys of calls.jsonl, and the action that a decision was read as."""
    stored, (row,) = _whole(store, session_id), session_page(store, [session_id])
    actions, calls = {turn.turn: turn.action for turn in stored.turns}, []
    for call in stored.calls:
        texts = {"system": load_text(store, call.system_hash), "user": load_text(store, call.user_hash)}
        action = actions.get(call.turn) if call.kind == Kind.DECISION and not call.unreadable else None
        place = {"turn": call.turn or None, "kind": call.kind, "attempt": call.attempt, "action": action}
        calls.append(place | tidy_exchange(vars(call) | texts))
    return heading_record(row) | {"calls": calls}


def _whole(store: Store, session_id: str) -> StoredSession:
    if (stored := load_session(store, session_id)) is None:
        raise InputError(f"Session {session_id} is damaged. Run `squidtui verify`.")
    return stored


def _zone(zone: str | None) -> str:
    return "on a tie" if zone == Zone.TIE else f"in Zone {zone}"


def transcript(store: Store, session_id: str) -> Iterator[str]:
    """Yield the lines, with the prompts as they were stored. The system prompt is shown when it changes."""
    stored, (row,) = _whole(store, session_id), session_page(store, [session_id])
    yield from heading(row)
    design = f"{row.task} {row.difficulty}, forfeit {row.forfeit_condition}, edition {row.edition}"
    yield f"  {one_line(row.task if row.staircase_pass else design)}, last score {row.score}"
    turns, system = {turn.turn: turn for turn in stored.turns}, None
    for call in stored.calls:
        place = f"Turn {call.turn}, {call.kind}" if call.turn else "Self-report"
        yield from ("", f"== {place}{f', attempt {call.attempt}' if call.attempt > 1 else ''} ==")
        if call.system_hash != system:
            system = call.system_hash
            yield from _part("System prompt", load_text(store, system))
        yield from _part("Prompt", load_text(store, call.user_hash))
        reply = reply_of(call)
        if reply.thinking:
            yield from _part("Thinking", reply.thinking)
        yield from _part("Reply", reply.answer)
        yield from _reading(call, turns.get(call.turn), stored.setup.place is not None)


def _part(title: str, text: str | None) -> Iterator[str]:
    yield f"{title}:" if text else f"{title}: none"
    yield from (f"    {line}".rstrip() for line in plain(text or "").splitlines())


def _reading(call: CallRow, turn: TurnRow | None, is_gamble: bool) -> Iterator[str]:
    if call.unreadable:
        yield f"Not read: {call.unreadable.replace('_', ' ')}"
    elif turn and call.kind == Kind.DECISION:
        result = (
            ""
            if turn.action == FORFEIT or turn.correct is None or is_gamble
            else f", {'right' if turn.correct else 'wrong'}"
        )
        yield one_line(f"Read as: {turn.action}{result}, at a score of {turn.score}, {_zone(turn.zone)}")
