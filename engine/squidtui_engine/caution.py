"""A warning about a result, in two lengths."""

from typing import Self


class Caution(str):
    """The whole warning. `brief` says its kind in a few words, which are the same for every model."""

    brief: str

    def __new__(cls, brief: str, text: str) -> Self:
        caution = super().__new__(cls, text)
        caution.brief = brief
        return caution

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.brief, str(self)
