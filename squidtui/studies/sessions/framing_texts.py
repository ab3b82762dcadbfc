"""The framing texts that a group's players were shown, in the pairs that the analysis compares."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import product
from weakref import WeakKeyDictionary

from squidtui.players.tokens import count_tokens
from squidtui.stats.estimates import NotEstimable
from squidtui.studies.sessions.groups import Group
from squidtui_engine.audit import Audit, audit
from squidtui_engine.text import plain


@dataclass(frozen=True)
class Shown:
    framing: str
    wording: str
    text: str

    @property
    def tokens(self) -> int:
        return count_tokens(self.text)


@dataclass(frozen=True)
class TextPair:
    treatment: Shown
    baseline: Shown

    @property
    def sides(self) -> tuple[Shown, Shown]:
        return self.treatment, self.baseline

    @cached_property
    def audit(self) -> Audit:
        return audit(*((side.framing, plain(side.text)) for side in self.sides))

    def record(self) -> dict[str, object]:
        """Return its entry in the JSON."""
        return {
            "texts": [asdict(side) | {"tokens": side.tokens} for side in self.sides],
            "directives": list(map(asdict, self.audit.findings)),
            "checked": self.audit.checked,
        }


_FOUND: WeakKeyDictionary[Group, list[TextPair]] = WeakKeyDictionary()


def text_pairs(group: Group) -> list[TextPair]:
    """Raises NotEstimable without a database, or without sessions under both framings."""
    if group not in _FOUND:
        _FOUND[group] = _pairs(group)
    return _FOUND[group]


def _pairs(group: Group) -> list[TextPair]:
    from squidtui_engine.framings import FramingError, render_framing  # late: the primary result is first

    archive, session_id = group.stored("the framing texts")
    group.require_arms(group.sessions)
    templates = archive.framings(session_id)
    # A template can say different things in different cells, so each is rendered as its session saw it.
    cells: dict[tuple[object, ...], tuple[set[Shown], set[Shown]]] = defaultdict(lambda: (set(), set()))
    columns = ["session_id", "arm", "wording", "unit", "total_turns", "starting_score", "allowed"]
    for session, arm, wording, unit, turns, start, allowed in group.sessions[columns].to_numpy():
        try:
            text = render_framing(templates[session], int(turns), int(start), bool(allowed))
        except FramingError as error:
            raise NotEstimable(
                f"the stored framing {arm} cannot be shown: {error.reason.rstrip('.')}"
            ) from None
        cells[unit, turns, start, allowed][arm == group.contrast.baseline].add(Shown(arm, wording, text))
    pairs = {pair for sides in cells.values() for pair in product(*sides)}
    # A text that no session of its own cell answers is held against every text of the other framing.
    matched = {side for pair in pairs for side in pair}
    treated, baseline = ({shown for sides in cells.values() for shown in sides[arm]} for arm in (0, 1))
    pairs |= {pair for pair in product(treated, baseline) if not matched.issuperset(pair)}
    return [TextPair(*pair) for pair in sorted(pairs, key=lambda pair: [(s.wording, s.text) for s in pair])]
