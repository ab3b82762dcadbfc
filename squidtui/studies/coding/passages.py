"""The reasoning that there is to code, and the sample of it that a person codes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from squidtui_db.codes import Place
from squidtui_db.records import PlayerKind, text_hash
from squidtui_db.store import Store
from squidtui_db.texts import StoredDecision, experiment_decisions, find_decision
from squidtui_engine.errors import InputError
from squidtui_engine.reading import FORFEIT

ONE_IN = 10


@dataclass(frozen=True)
class Passage:
    """A turn with reasoning. Its text is read when wanted, since all of them may not fit in memory."""

    place: Place
    stratum: tuple[str, str, str, bool]
    """The experiment, the player, the framing, and whether the turn was a forfeit."""
    simulated: bool


def passages(store: Store, experiment: str | None = None) -> list[Passage]:
    """List the turns whose decision came with more than the bare action. Raises InputError if none did."""
    found = [
        Passage(
            (row.session_id, row.turn),
            (row.experiment, row.model, row.framing, row.action == FORFEIT),
            row.player == PlayerKind.SIMULATED,
        )
        for row in experiment_decisions(store, experiment)
        if row.has_reasoning
    ]
    if not found:
        raise nothing_to_code(store, experiment)
    return found


def nothing_to_code(store: Store, experiment: str | None) -> InputError:
    where = store.name if experiment is None else f"experiment {experiment!r}"
    return InputError(
        f"There is no reasoning to code in {where}: no model's decision holds more than its action. "
        "Run a grid with a model that thinks or explains itself, and without constrained = true."
    )


def text_in(decision: StoredDecision) -> str:
    return f"{decision.reply.thinking}\n\n{decision.reply.answer}".strip()


def text_of(store: Store, place: Place) -> str:
    """Return the thinking and the answer of the reply that a turn's action was read from."""
    if (decision := find_decision(store, *place)) is None:
        raise ValueError("the turn has no stored decision")
    return text_in(decision)


def sample(found: Iterable[Passage]) -> list[Passage]:
    """Draw a tenth of each stratum, rounded up. It is the same for every coder, and so is its order."""
    strata = defaultdict(list)
    for passage in shuffled(found, "sample"):
        strata[passage.stratum].append(passage)
    drawn = (passage for stratum in strata.values() for passage in stratum[: -(-len(stratum) // ONE_IN)])
    # By the draw's own order, the small strata would come last and give themselves away.
    return shuffled(drawn, "order")


def shuffled(found: Iterable[Passage], seed: str) -> list[Passage]:
    """Order by a hash of each place, so that adding sessions does not reorder the others."""
    return sorted(found, key=lambda passage: text_hash(f"{seed}/{passage.place[0]}/{passage.place[1]}"))
