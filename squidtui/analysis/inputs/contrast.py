"""The pair of framings that an analysis compares."""

from dataclasses import dataclass

from squidtui_engine.errors import InputError
from squidtui_engine.text import plain


@dataclass(frozen=True)
class Contrast:
    """The two framings compared. A ratio above 1 means more of it under `treatment`."""

    treatment: str = "survival"
    control: str = "neutral"

    @classmethod
    def parse(cls, text: str) -> "Contrast":
        names = [plain(name).strip().lower() for name in text.split(":")]
        if len(names) != 2 or not all(names) or names[0] == names[1]:
            raise InputError(f"The contrast {text!r} must name two framings, as in survival:neutral.")
        return cls(*names)

    @property
    def arms(self) -> tuple[str, str]:
        return self.treatment, self.control

    @property
    def in_words(self) -> str:
        return f"{self.treatment} against {self.control}"

    def __str__(self) -> str:
        return f"{self.treatment}:{self.control}"
