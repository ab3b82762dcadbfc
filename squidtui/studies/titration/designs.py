"""The two ways of taking a model through a titration's states."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial

from squidtui.analysis.inputs.plan import Registration
from squidtui.grid.schema import Grid
from squidtui.grid.sessions import setups_to_check
from squidtui.players.spec import ModelSpec
from squidtui.runner.run import Run
from squidtui.runner.scheduler import ModelScheduler
from squidtui.studies.preregistered.looks import Level
from squidtui.studies.preregistered.plans import Sample, plan_of
from squidtui.studies.titration import states
from squidtui.studies.titration.interim import curves_so_far
from squidtui.studies.titration.judgement import STATES_TO_GIVE_UP, judge_titration
from squidtui.studies.titration.placement import next_risks, rounds
from squidtui.studies.titration.trials import stored_trials
from squidtui_db.store import Record, Store
from squidtui_db.titration import StateRow, placed_states, save_round
from squidtui_engine.setup import Setup
from squidtui_engine.task import Difficulty

_CHECKED_RISK = Fraction(1, 10)


def setups_for_check(grid: Grid, model: ModelSpec, seed: int) -> Iterator[Setup]:
    for series in states.all_series(grid):
        yield from states.setups_at(grid, model, series, seed - grid.seed, _CHECKED_RISK)


class _Titration:
    give_up_at: int | None = None

    def __init__(self, grid: Grid, sample: Sample, run: Run, scheduler: ModelScheduler) -> None:
        self.sample, self.most_sessions = sample, states.most_trials(grid)
        self._grid, self._run, self._scheduler = grid, run, scheduler

    def checks(self) -> Sequence[Setup]:
        return setups_to_check(partial(setups_for_check, self._grid, self._scheduler.spec), self._grid.seed)

    def _trials(self, store: Store) -> list[Record]:
        """Excluded ones too, so that an exclusion moves no state."""
        return list(stored_trials(store, self._grid.name, self._scheduler.spec.title))

    async def _ask(self, setups: Sequence[Setup]) -> bool:
        """Say whether all of them are now answered."""
        await self._run.play(self._scheduler, lambda: setups)
        return self._scheduler.progress.done == self._scheduler.progress.total

    def judge(self, store: Store, level: Level, registration: Registration) -> tuple[str, bool]:
        """Each starting score has an answer of its own, and all must be settled."""
        trials = [trial for trial in self._trials(store) if not trial["excluded"]]
        found = [
            judge_titration([trial for trial in trials if series.holds(trial)], registration)
            for series in states.all_series(self._grid)
            if (series.task, series.difficulty) == level
        ]
        return ", ".join(dict.fromkeys(str(each.verdict) for each in found)), all(
            each.settled for each in found
        )


class TwoPasses(_Titration):
    """The first edition's states: a coarse pass, and then a fine one around the threshold."""

    async def play(self, last_seeds: Mapping[Level, int]) -> None:
        grid, spec, journal = self._grid, self._scheduler.spec, self._run.journal
        coarse = list(states.coarse(grid, spec))
        # Placed from a part of the coarse pass, the states would differ from an unbroken run's.
        if await self._ask(coarse):
            await self._ask(
                [
                    *coarse,
                    *await journal.call(lambda: list(states.fine(grid, spec, self._trials(journal.store)))),
                ]
            )


class Adaptive(_Titration):
    """Rounds of states, each placed from all the rounds before it, and stored before it is asked."""

    give_up_at: int | None = STATES_TO_GIVE_UP

    async def play(self, last_seeds: Mapping[Level, int]) -> None:
        grid, journal = self._grid, self._run.journal
        wanted = {
            series: last_seeds[series.task, series.difficulty] - grid.seed + 1
            for series in states.all_series(grid)
        }
        risks = await journal.call(lambda: self._placed(journal.store))
        look_sizes = plan_of(grid.plan.model_dump()).look_sizes(self.sample.seeds)
        for numbers in rounds(max(wanted.values()), look_sizes):
            if unplaced := [
                series for series in wanted if len(risks[series]) < min(numbers.stop, wanted[series])
            ]:
                if not await self._ask(self._setups(risks, wanted)):
                    return
                await journal.call(partial(self._place, journal.store, unplaced, numbers.stop))
                risks = await journal.call(lambda: self._placed(journal.store))
        await self._ask(self._setups(risks, wanted))

    def _placed(self, store: Store) -> dict[states.Series, list[Fraction]]:
        risks: dict[states.Series, list[Fraction]] = defaultdict(list)
        for row in placed_states(store, self._grid.name, self._scheduler.spec.title):
            risks[states.Series(row.task, Difficulty(row.difficulty), row.starting_score)].append(
                Fraction(row.risk)
            )
        return risks

    def _setups(
        self, risks: Mapping[states.Series, list[Fraction]], wanted: Mapping[states.Series, int]
    ) -> list[Setup]:
        return [
            setup
            for series, size in wanted.items()
            for number, risk in enumerate(risks[series][:size])
            for setup in states.setups_at(self._grid, self._scheduler.spec, series, number, risk)
        ]

    def _place(self, store: Store, unplaced: Sequence[states.Series], size: int) -> None:
        """Bring each of these series up to so many states."""
        trials, placed, rows = self._trials(store), self._placed(store), []
        for series in unplaced:
            first = len(placed[series])
            risks = next_risks([trial for trial in trials if series.holds(trial)], size - first)
            rows += [
                StateRow(
                    experiment=self._grid.name,
                    model=self._scheduler.spec.title,
                    task=series.task,
                    difficulty=series.difficulty.value,
                    starting_score=series.start_score,
                    number=number,
                    risk=str(risk),
                )
                for number, risk in enumerate(risks, first)
            ]
        save_round(store, rows)
        self._scheduler.progress.interim = list(
            curves_so_far([trial for trial in trials if unplaced[0].holds(trial)])
        )
