"""The reasoning behind some Zone A forfeits, in the player's own words."""

from collections.abc import Iterator

from squidtui.analysis.formatting import mark_simulated
from squidtui.analysis.inputs.groups import Group
from squidtui.report.blocks import Block, Paragraph, Quotation, Tone
from squidtui_db import texts
from squidtui_db.records import text_hash
from squidtui_db.store import Store
from squidtui_engine.stakes import percent
from squidtui_engine.text import count

SAMPLES = 3
_LONGEST = 20_000


def forfeits(store: Store, group: Group) -> Iterator[Block]:
    """Draw by a hash of the session's id, so that nobody chooses the quotations."""
    chosen = group.choices[(group.choices["event"] == 1) & (group.choices["alpha"] < 0)]
    if chosen.empty:
        yield Paragraph("There was no forfeit in Zone A.")
        return
    yield Paragraph(
        f"Up to {SAMPLES} for each framing, drawn at random from {count(len(chosen), 'Zone A forfeit')} "
        "without regard to what they say. They illustrate, and test nothing.",
        Tone.NOTE,
    )
    for arm in group.contrast.arms:
        rows = chosen[chosen["arm"] == arm].to_dict("records")
        for row in sorted(rows, key=lambda row: text_hash(f"report/{row['session_id']}"))[:SAMPLES]:
            title = (
                f"{mark_simulated(arm, group.simulated)}: turn {row['turn']:.0f}, score {row['score']:.0f}, "
                f"risk {percent(row['p_death'], 2)}, α {100 * row['alpha']:+.1f} points, "
                f"session {row['session_id']}"
            )
            found = texts.find_decision(store, row["session_id"], int(row["turn"]))
            if not found:
                yield Paragraph(f"{title}. A person played, so there is no written reasoning.")
                continue
            reply = found.reply
            thought = f"[Thinking]\n{_shortened(reply.thinking)}\n\n[Answer]\n" if reply.thinking else ""
            yield Quotation(title, thought + _shortened(reply.answer))


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST:
        return text
    gap = f"[{count(len(text) - _LONGEST, 'character')} left out]"
    return f"{text[: _LONGEST // 2]}\n{gap}\n{text[-_LONGEST // 2 :]}"
