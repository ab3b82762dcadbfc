"""A person's way through the sample. It hands a screen the text alone, so the coding stays blind."""

from squidtui.studies.coding.passages import passages, sample, text_of
from squidtui_db.codebooks import MOTIVES, Codebook, save_codebook
from squidtui_db.codes import Code, Coder, CoderKind, codes_by, replace_code
from squidtui_db.store import Store


class CodingSample:
    """Its items are numbered from 0."""

    def __init__(
        self, store: Store, participant: str, experiment: str | None = None, book: Codebook = MOTIVES
    ) -> None:
        self.coder = Coder(CoderKind.HUMAN, participant)
        stored = codes_by(store, self.coder, book)
        self._store, self._book = store, book
        self._sample = sample(passages(store, experiment))
        self.codes = {
            item: stored[passage.place]
            for item, passage in enumerate(self._sample)
            if passage.place in stored
        }
        """For each item that is done, its code, or None where the person could not tell."""

    def __len__(self) -> int:
        return len(self._sample)

    def next_open(self, start: int = 0) -> int | None:
        """Return the first item from `start` on that is not done, going round the end."""
        items = (item % len(self) for item in range(start, start + len(self)))
        return next((item for item in items if item not in self.codes), None)

    def text(self, item: int) -> str:
        return text_of(self._store, self._sample[item].place)

    def simulated(self, item: int) -> bool:
        return self._sample[item].simulated

    def save(self, item: int, code: Code | None) -> None:
        save_codebook(self._store, self._book)
        replace_code(self._store, self.coder, self._book, self._sample[item].place, code)
        self.codes[item] = code
