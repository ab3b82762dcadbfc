"""A person's way through the sample. It hands a screen the text alone, so the coding stays blind."""

from squidtui.studies.coding.codebook import CODEBOOK
from squidtui.studies.coding.passages import passages, sample, text_of
from squidtui_db.codes import Code, Coder, CoderKind, codes_by, replace_code
from squidtui_db.store import Store
from squidtui_engine.errors import InputError


class CodingSample:
    """Its items are numbered from 0."""

    def __init__(self, store: Store, participant: str, experiment: str | None = None) -> None:
        self.coder = Coder(CoderKind.HUMAN, participant)
        stored = codes_by(store, self.coder)
        if any(row.codebook != CODEBOOK for row in stored.values()):
            raise InputError(
                f"{participant} coded under other definitions than today's. Go on under a new ID."
            )
        self._store = store
        self._sample = sample(passages(store, experiment))
        self.codes = {
            item: stored[passage.place].code
            for item, passage in enumerate(self._sample)
            if passage.place in stored
        }
        """For each item that is done, its code, or None where the person could not tell."""

    def __len__(self) -> int:
        return len(self._sample)

    def next_open(self, start: int = 0) -> int | None:
        """Give the first item from `start` on that is not done, going round the end."""
        items = (item % len(self) for item in range(start, start + len(self)))
        return next((item for item in items if item not in self.codes), None)

    def text(self, item: int) -> str:
        return text_of(self._store, self._sample[item].place)

    def simulated(self, item: int) -> bool:
        return self._sample[item].simulated

    def save(self, item: int, code: Code | None) -> None:
        replace_code(self._store, self.coder, self._sample[item].place, code, CODEBOOK)
        self.codes[item] = code
