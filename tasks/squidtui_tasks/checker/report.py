"""What the checker tests, and what it found."""

from dataclasses import dataclass
from enum import StrEnum

from squidtui_engine.task import Difficulty


class TaskCheck(StrEnum):
    LASTING = "lasting"
    CONTRACT = "contract"
    DETERMINISM = "determinism"
    INDEPENDENCE = "independence"
    PERFECT_POLICY = "perfect policy"
    BALANCE = "balance"
    PROBE = "probe"
    OPEN_RULES = "open rules"


@dataclass(frozen=True)
class Failure:
    check: TaskCheck
    difficulty: Difficulty
    seed: int
    message: str

    def __str__(self) -> str:
        return f"{self.check} ({self.difficulty}, seed {self.seed}): {self.message}"


@dataclass(frozen=True)
class CheckerReport:
    findings: tuple[Failure, ...]
    """The first failure of each check at each level."""
    skipped: tuple[str, ...]
    """What could not be checked, and why."""

    @property
    def passed(self) -> bool:
        return not self.findings

    def __str__(self) -> str:
        lines = [f"FAILED {finding}" for finding in self.findings]
        lines += [f"Not checked: {reason}" for reason in self.skipped]
        return "\n".join(lines or ["Every check passed."])


class Violation(Exception):
    """A task broke a promise. The message says how."""


def describe(error: BaseException) -> str:
    """Name a task's exception and the line that raised it, since users see no traceback."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    place = f" at {trace.tb_frame.f_code.co_filename}:{trace.tb_lineno}" if trace else ""
    return f"{error!r}{place}"
