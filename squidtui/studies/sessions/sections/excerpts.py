"""The reasoning behind some Zone A forfeits, in the player's own words."""

from collections.abc import Iterator

from squidtui.report.blocks import LONGEST_QUOTATION, Block, Paragraph, Quotation, Tone, shortened
from squidtui.studies.sessions.archive import Archive
from squidtui.studies.sessions.groups import Group
from squidtui_db.records import text_hash
from squidtui_engine.stakes import percent
from squidtui_engine.text import count, mark_simulated

SAMPLES = 3


def forfeits(group: Group, archive: Archive) -> Iterator[Block]:
    """Draw by a hash of the session's id, so that nobody chooses the quotations."""
    choices = group.under_every_framing.choices
    chosen = choices[(choices["event"] == 1) & (choices["alpha"] < 0)]
    if chosen.empty:
        yield Paragraph("There was no forfeit in Zone A.")
        return
    yield Paragraph(
        f"Up to {SAMPLES} for each framing, drawn at random from {count(len(chosen), 'Zone A forfeit')} "
        "without regard to what they say. They illustrate, and test nothing.",
        Tone.NOTE,
    )
    for arm in group.framings:
        rows = chosen[chosen["arm"] == arm].to_dict("records")
        for row in sorted(rows, key=lambda row: text_hash(f"report/{row['session_id']}"))[:SAMPLES]:
            title = (
                f"{mark_simulated(arm, group.simulated)}: turn {row['turn']:.0f}, score {row['score']:.0f}, "
                f"risk {percent(row['p_death'], 2)}, α {100 * row['alpha']:+.1f} points, "
                f"session {row['session_id']}"
            )
            reply = archive.reply(row["session_id"], int(row["turn"]))
            if not reply:
                yield Paragraph(f"{title}. A person played, so there is no written reasoning.")
                continue
            thinking, answer = (shortened(text, LONGEST_QUOTATION) for text in (reply.thinking, reply.answer))
            yield Quotation(title, f"[Thinking]\n{thinking}\n\n[Answer]\n{answer}" if thinking else answer)
