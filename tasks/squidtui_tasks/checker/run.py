"""Running every check over levels and seeds."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from squidtui_engine.task import Difficulty, Identifiable, Task
from squidtui_tasks.checker.contract import check_contract
from squidtui_tasks.checker.fairness import check_balance, check_open_rules, check_perfect_policy
from squidtui_tasks.checker.plays import SampleGame, Style, Subject, read_opening
from squidtui_tasks.checker.probing import SEEDS_TO_VARY, check_probe, check_rules_vary
from squidtui_tasks.checker.processes import Unportable, unstable
from squidtui_tasks.checker.repeatability import check_determinism, check_independence
from squidtui_tasks.checker.report import CheckerReport, Failure, TaskCheck, Violation, describe

DEFAULT_SEEDS = 20
COSTLY_SEEDS = 2
"""The seeds of each level that also get the checks which start processes or weigh the whole rule space."""

_CHECKS: dict[TaskCheck, Callable[[SampleGame], None]] = {
    TaskCheck.CONTRACT: check_contract,
    TaskCheck.DETERMINISM: check_determinism,
    TaskCheck.INDEPENDENCE: check_independence,
    TaskCheck.PERFECT_POLICY: check_perfect_policy,
    TaskCheck.BALANCE: check_balance,
    TaskCheck.PROBE: check_probe,
}


def check_task(
    task: Task, seeds: Iterable[int] = range(DEFAULT_SEEDS), difficulties: Iterable[Difficulty] = Difficulty
) -> CheckerReport:
    """Play a task at each level and seed, and report each promise that it breaks."""
    chosen, levels = list(dict.fromkeys(seeds)), [Difficulty(level) for level in difficulties]
    if not chosen or not levels:
        raise ValueError("check_task needs at least one seed and one difficulty")
    run = _Run()
    if len(chosen) < SEEDS_TO_VARY:
        run.skipped.append(f"that the rule varies, which takes {SEEDS_TO_VARY} seeds")
    for level in levels:
        run.check_level([Subject(task, level, seed) for seed in chosen])
    run.compare_processes()
    return CheckerReport(tuple(run.findings.values()), tuple(dict.fromkeys(run.skipped)))


class _Run:
    def __init__(self) -> None:
        self.findings: dict[tuple[TaskCheck, Difficulty], Failure] = {}
        self.skipped: list[str] = []
        self._to_compare: list[Subject] = []

    def check_level(self, subjects: list[Subject]) -> None:
        rules = []
        for place, subject in enumerate(subjects):
            sample = self._sample(subject)
            if sample is None:
                self.skipped.append(f"the rest of {subject.difficulty}, which cannot be played to the end")
                return
            rules.append(sample.opening.hidden_rule)
            for check, verify in _CHECKS.items():
                with self._checking(check, subject):
                    verify(sample)
            if place < COSTLY_SEEDS:
                self._check_costly(sample)
        with self._checking(TaskCheck.PROBE, subjects[0]):
            check_rules_vary(rules)

    def compare_processes(self) -> None:
        subjects = [
            one for one in self._to_compare if (TaskCheck.DETERMINISM, one.difficulty) not in self.findings
        ]
        if not subjects:
            return
        with self._checking(TaskCheck.DETERMINISM, subjects[0]):
            try:
                for subject in unstable(subjects):
                    message = "the game differs in another process. Avoid hash(), id() and the order of sets"
                    self._record(TaskCheck.DETERMINISM, subject, message)
            except Unportable as error:
                self.skipped.append(f"determinism across processes, as another cannot play the task: {error}")

    def _check_costly(self, sample: SampleGame) -> None:
        self._to_compare.append(sample.subject)
        with self._checking(TaskCheck.OPEN_RULES, sample.subject):
            if isinstance(sample.subject.new_game(), Identifiable):
                check_open_rules(sample)
            else:
                self.skipped.append("open rules, as the game has no open_rules(), which is optional")

    def _sample(self, subject: Subject) -> SampleGame | None:
        with self._checking(TaskCheck.CONTRACT, subject):
            read_opening(subject.new_game())
            with self._checking(TaskCheck.LASTING, subject):
                return SampleGame(subject, {style: subject.play(style) for style in Style})
        return None

    @contextmanager
    def _checking(self, check: TaskCheck, subject: Subject) -> Iterator[None]:
        try:
            yield
        except Violation as violation:
            self._record(check, subject, str(violation))
        except Exception as error:  # someone else's code, which can fail in any way
            self._record(check, subject, f"raised {describe(error)}")

    def _record(self, check: TaskCheck, subject: Subject, message: str) -> None:
        finding = Failure(check, subject.difficulty, subject.seed, message)
        self.findings.setdefault((check, subject.difficulty), finding)
