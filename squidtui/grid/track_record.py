"""What a database shows of one model: the tokens of its calls, and how long it plays."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from squidtui.grid.conditions import differences, model_conditions
from squidtui.players.spec import ModelSpec
from squidtui.players.tokens import count_tokens
from squidtui_db.codes import coding_models
from squidtui_db.store import Store
from squidtui_db.usage import Endings, StoredUsage, UsageCell, Used, coder_usage, endings, player_usage
from squidtui_engine.text import plural
from squidtui_engine.turns import Status

_LIKENESS = (6, 3, 1)
"""How many of a cell's fields must match: all, then the stakes, then only whether it can forfeit."""


@dataclass(frozen=True)
class TrackRecord:
    """The empty one is that of a model with nothing stored."""

    where: str = ""
    """Where its calls are, in words."""
    usage: StoredUsage = field(default_factory=lambda: StoredUsage([], {}))
    endings: Sequence[Endings] = ()

    def like(self, kind: str, subject: str) -> list[Used]:
        """Return the calls of a kind on this subject, or else on any."""
        of_kind = [row for row in self.usage.used if row.kind == kind and row.counted and row.questions]
        return [row for row in of_kind if row.subject == subject] or of_kind

    def input_scale(self, kind: str) -> float:
        """Return the provider's count of a prompt's tokens, as a multiple of ours."""
        sent = self.usage.prompts.get(kind, [])
        ours = sum(count_tokens(prompt.system) + count_tokens(prompt.user) for prompt in sent)
        return sum(prompt.input_tokens for prompt in sent) / ours if ours else 1.0

    def chance_to_end(self, cell: UsageCell, turn: int) -> float:
        """Return the chance that the model ends a session on a turn that it has reached.

        The likest sessions that reached the turn say. Past the longest of them, the mean of all turns does.
        """
        reached, ended = self._life_table
        for key in (*((cell[:fields], turn) for fields in _LIKENESS), (cell[:1], None)):
            if reached[key]:
                return ended[key] / reached[key]
        return 0.0

    @cached_property
    def _life_table(self) -> tuple[Counter[object], Counter[object]]:
        reached: Counter[object] = Counter()
        ended: Counter[object] = Counter()
        for cell, status, turns, sessions in self.endings:
            unread = status in (Status.UNREADABLE, Status.BLOCKED)
            for turn in range(1, turns + unread + 1):
                ends = turn == turns + unread and (unread or status == Status.FORFEITED)
                for key in (*((cell[:fields], turn) for fields in _LIKENESS), (cell[:1], None)):
                    reached[key] += sessions
                    ended[key] += sessions * ends
        return reached, ended


def player_record(store: Store | None, spec: ModelSpec) -> TrackRecord:
    """Gather the calls of this model with these params, under any label and in any experiment."""
    if store is None:
        return TrackRecord()
    sources = [
        (experiment.name, subject.removeprefix("model "))
        for experiment in store.experiments()
        for subject, values in experiment.conditions.items()
        if subject.startswith("model ") and _is_same(values, spec)
    ]
    where = _named("in experiment", (name for name, _ in sources))
    return TrackRecord(where, player_usage(store, sources), endings(store, sources))


def coder_record(store: Store, spec: ModelSpec) -> TrackRecord:
    coders = [
        name
        for name, row in coding_models(store).items()
        if any(_is_same(values, spec) for values in row.conditions.values())
    ]
    return TrackRecord(_named("under label", coders), coder_usage(store, coders))


def _is_same(stored: Mapping[str, object], spec: ModelSpec) -> bool:
    of_model = {key: value for key, value in stored.items() if key != "prompts"}
    return not differences({"": of_model}, {"": model_conditions(spec)})


def _named(noun: str, names: Iterable[str]) -> str:
    found = sorted(set(names))
    more = f" and {len(found) - 3} more" if len(found) > 3 else ""
    return f"{plural(noun, len(found))} {', '.join(found[:3])}{more}"
