"""Seeded draws that are the same in every process and Python version."""

import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Stream:
    """A stream of draws named by its parts, such as `Stream(seed, "rule")`.

    Python promises a stable sequence only for `random()`, so every other draw is built on it.
    """

    def __init__(self, *name: object) -> None:
        self._source = random.Random("/".join(map(str, name)))

    def uniform(self) -> float:
        """Draw from [0, 1)."""
        return self._source.random()

    def below(self, limit: int) -> int:
        """Draw a whole number from 0 to `limit` − 1."""
        return int(self.uniform() * limit)

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        pool = list(items)
        return [pool.pop(self.below(len(pool))) for _ in range(len(pool))]
