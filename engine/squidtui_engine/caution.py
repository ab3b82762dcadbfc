"""A warning about a result: whole, in a few words, and as a reader of the report needs it."""

from typing import Self


class Caution(str):
    """The whole warning, which ends with any `advice` for whoever runs squidtui."""

    brief: str
    """Its kind in a few words, which are the same for every model."""
    statement: str
    """The warning with no advice. Give it only where the advice cannot be parted from the text."""
    glossary: str
    """Explains a term that it uses, for a reader who has only the short answer."""

    def __new__(
        cls, brief: str, text: str, advice: str = "", statement: str = "", glossary: str = ""
    ) -> Self:
        caution = super().__new__(cls, f"{text} {advice}" if advice else text)
        caution.brief, caution.statement, caution.glossary = brief, statement or text, glossary
        return caution

    def __getnewargs__(self) -> tuple[str, str, str, str, str]:  # type: ignore[override]
        return self.brief, str(self), "", self.statement, self.glossary


def without_advice(text: str) -> str:
    return text.statement if isinstance(text, Caution) else text
