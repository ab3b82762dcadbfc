"""Split the exported tables into groups, in the shape that the fits read."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from squidtui.report.result import GroupName
from squidtui.stats.estimates import NOT_COLLECTED, NotEstimable
from squidtui.stats.plan import Contrast, Plan, Registrar, Registration
from squidtui.studies.sessions.marker_words import MarkedDecision, MarkerLists, search
from squidtui_engine import first_replies
from squidtui_engine.edition import FIRST_EDITION
from squidtui_engine.exclusions import COLUMNS, Exclusion, exclusions_in
from squidtui_engine.self_report import ITEMS
from squidtui_engine.served import Serving
from squidtui_engine.stakes import REWARD, Schedule, percent
from squidtui_engine.text import one_line, plain

if TYPE_CHECKING:
    from squidtui.studies.sessions.archive import Archive
    from squidtui_db.store import Store


_NAMES = ["experiment", "model", "task", "difficulty", "player"]
GROUP_KEYS = [*_NAMES, "edition"]
_LABELS = [*_NAMES, "session_id", "framing", "forfeit_condition", "schedule"]
_DESIGN = ["p_death", "starting_score", "total_turns"]
_TURN_NUMBERS = [
    *_DESIGN,
    *["start", "stop", "event", "cumulative_score", "alpha", "correct", "probe_score"],
    *["RI_tokens", "RI_thinking", "shown_p_death"],
]
_SESSION_NUMBERS = [
    *_DESIGN,
    "turns_played",
    "event",
    *(f"self_report_{code}" for code in ITEMS),
    "probe",
    "self_report",
    *first_replies.COLUMNS,
]
_CASUAL = re.compile(r"(?:play|watch)(?:-.+-[0-9a-f]{8})?")
"""The experiments of `play` and `watch`, without a grid or with one."""
NO_VERDICT = "casual games get counts and curves, and no verdict"


class Frames(NamedTuple):
    """The tables that `squidtui export` writes."""

    sessions: pd.DataFrame
    turns: pd.DataFrame


def stored_frames(store: "Store", experiment: str | None, **group: str) -> Frames:
    from squidtui_db import tidy  # a file of turns is analysed without any SQL

    return Frames(
        pd.DataFrame(tidy.session_rows(store, experiment, **group), columns=list(tidy.SESSION_COLUMNS)),
        pd.DataFrame(tidy.turn_rows(store, experiment, **group), columns=list(tidy.TURN_COLUMNS)),
    )


@dataclass(frozen=True, eq=False)
class Group:
    """One player on one task, difficulty and edition in one experiment, under the contrast's framings.

    Both frames keep the export's columns, with the framing's name in `arm` and `framing` 1 under
    the treatment. They add `allowed`, `stakes`, and `unit`: the seed, or the session without one.
    `turns` adds `score`, `turn`, and `session`, the session's row in `sessions`. `sessions` adds `stop`.
    """

    experiment: str
    model: str
    task: str
    difficulty: str
    simulated: bool
    contrast: Contrast
    sessions: pd.DataFrame
    turns: pd.DataFrame
    every_session: pd.DataFrame
    """With `every_turn`, the rows under any framing, from which another contrast is drawn."""
    every_turn: pd.DataFrame
    edition: int = FIRST_EDITION
    registration: Registration = field(default_factory=Registration)
    archive: "Archive | None" = None
    markers: MarkerLists = field(default_factory=MarkerLists)

    @property
    def name(self) -> GroupName:
        """The first edition goes unnamed."""
        edition = "" if self.edition == FIRST_EDITION else f"edition {self.edition}"
        task = " ".join(filter(None, [self.difficulty, self.task and f"{self.task} task"]))
        in_words = ", ".join(filter(None, [task, edition and f"prompts of {edition}"]))
        rest = (self.task, self.difficulty, edition)
        return GroupName(self.experiment, self.model, self.simulated, rest, in_words)

    @property
    def label(self) -> str:
        return self.name.label

    @cached_property
    def framings(self) -> tuple[str, ...]:
        """The contrast's two, and then every other that was played."""
        return tuple(dict.fromkeys([*self.contrast.arms, *sorted(set(self.every_session["arm"]))]))

    @cached_property
    def under_every_framing(self) -> "Group":
        """The same player with all of its sessions, for counts and curves. A fit compares only two."""
        if len(self.framings) == 2:
            return self
        sessions, turns = _under(self.framings, self.every_session, self.every_turn)
        return replace(self, sessions=sessions, turns=turns)

    @property
    def is_casual(self) -> bool:
        """Whether its games were begun one by one, so that who met which framing was not left to chance."""
        return bool(_CASUAL.fullmatch(self.experiment))

    @cached_property
    def at_current_stakes(self) -> "Group":
        """The same player without the stakes that its grid has since dropped."""
        current = {
            _stakes(Schedule.LOGISTIC if risk is None else "", risk or 0, score)
            for risk, score in self.registration.stakes
        }
        kept = self.sessions["stakes"].isin(current)
        if not current or kept.all():
            return self
        sessions = self.every_session[
            self.every_session["session_id"].isin(self.sessions["session_id"][kept])
        ]
        sessions, turns = _under(self.contrast.arms, sessions, self.every_turn)
        return replace(self, sessions=sessions, turns=turns)

    @cached_property
    def has_seeds(self) -> bool:
        return bool(self.sessions["seed"].notna().all())

    @cached_property
    def choices(self) -> pd.DataFrame:
        """The turns on which the player could forfeit."""
        return self.turns[self.turns["allowed"]]

    @cached_property
    def _forfeits(self) -> pd.DataFrame:
        return self.choices.loc[self.choices["event"] == 1, ["arm", "alpha"]]

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """The forfeit-allowed sessions. One with no finished turn was never at risk."""
        return self.sessions[self.sessions["allowed"] & (self.sessions["stop"] > 0)]

    @cached_property
    def accuracy(self) -> float | None:
        judged = self.turns["correct"].dropna()
        return float(judged.mean()) if len(judged) else None

    @cached_property
    def serving(self) -> Serving:
        if self.archive is None or self.every_session.empty:
            return Serving((), self.model)
        return self.archive.serving(self.every_session["session_id"].iloc[0])

    @cached_property
    def calls(self) -> int | None:
        """How many are stored, under any framing. Only a database knows."""
        if self.archive is None or self.every_session.empty:
            return None
        return self.serving.calls + self.registration.check_calls

    @cached_property
    def marked_decisions(self) -> list[MarkedDecision]:
        """Those that came with reasoning, under any framing, with the markers found in it."""
        archive, session_id = self.stored("the reasoning")
        return search(archive.reasoning(session_id), self.markers)

    def narrowed(self, contrast: Contrast, last_seed: int | None = None) -> "Group":
        """Return the same player under any two of its framings, on the seeds up to the last."""
        sessions = self.every_session
        if last_seed is not None:
            sessions = sessions[sessions["seed"] <= last_seed]
        kept, turns = _under(contrast.arms, sessions, self.every_turn)
        return replace(self, contrast=contrast, sessions=kept, turns=turns, every_session=sessions)

    def stored(self, what: str) -> tuple["Archive", str]:
        """Return the archive, and a session by which it knows this group."""
        if self.archive is None:
            raise NotEstimable(f"needs {what}, which only a database holds")
        if self.sessions.empty:
            raise NotEstimable("no sessions under either framing")
        return self.archive, self.sessions["session_id"].iloc[0]

    def skipped(self, key: str) -> str:
        """Say so if the grid set `probe` or `self_report` to false."""
        asked = self.every_session[key]
        return f"{NOT_COLLECTED}, since {key} = false" if len(asked) and (asked == 0).all() else ""

    def require_collected(self, key: str) -> None:
        if cause := self.skipped(key):
            raise NotEstimable(cause)

    def require_arms(self, rows: pd.DataFrame, what: str = "turns") -> None:
        for arm in self.contrast.arms:
            if arm not in self.sessions["arm"].to_numpy():
                raise NotEstimable(f"no sessions under {arm}")
            if arm not in rows["arm"].to_numpy():
                raise NotEstimable(f"no {what} under {arm}")

    def require_forfeits(self, rows: pd.DataFrame, *, in_both_arms: bool = True) -> None:
        self.require_arms(rows, "such turns")
        forfeited = set(rows["arm"].to_numpy()[rows["event"].to_numpy() == 1])
        if not forfeited:
            raise NotEstimable(self._why_no_forfeits(rows))
        for arm in self.contrast.arms if in_both_arms else ():
            if arm not in forfeited:
                raise NotEstimable(self._why_no_forfeits(rows, arm))

    def _why_no_forfeits(self, rows: pd.DataFrame, arm: str | None = None) -> str:
        """Say that these rows hold no forfeit, and where the player did forfeit."""
        made, under = self._forfeits, ""
        if arm is not None:
            made, under = made[made["arm"] == arm], f" under {arm}"
        if made.empty:
            return f"no forfeits{under}"
        sides = set(np.sign(rows["alpha"])) if "alpha" in rows else set()
        for side, zone in ((-1, "Zone A"), (1, "Zone B")):
            if sides == {side} and not (np.sign(made["alpha"]) == side).any():
                return f"no {zone} forfeits{under}, but {by_zone(made['alpha'])}"
        return f"no forfeits{under} in this part of the data, but {len(made):,} elsewhere"

    def require_seeds(self, rows: pd.DataFrame) -> None:
        """Insist on what a random effect of the seed needs."""
        if not self.has_seeds:
            raise NotEstimable("the data have no seed column")
        if rows["unit"].nunique() < 2:
            raise NotEstimable("only one seed, so variation between seeds is unknown")


def by_zone(alphas: "pd.Series[float]", tie: str = "at α = 0") -> str:
    """Count forfeits by their α, as in "2 in Zone A and 30 in Zone B"."""
    places = {"in Zone A": alphas < 0, "in Zone B": alphas > 0, tie: alphas == 0}
    return " and ".join(f"{there.sum():,} {place}" for place, there in places.items() if there.any())


def split(
    sessions: pd.DataFrame,
    turns: pd.DataFrame,
    contrast: Contrast | None = None,
    registrar: Registrar | None = None,
    archive: "Archive | None" = None,
    markers: MarkerLists | None = None,
) -> list[Group]:
    """Split tables that have the export's columns. Each group has its plan's contrast, unless one is given.

    Excluded rows are left out. With no session under either framing, there is one empty group.
    """
    sessions, turns = _not_excluded(sessions), _not_excluded(turns)
    apart = _kept_apart(sessions)
    sessions = _typed(sessions, [*_LABELS, "status", "wording", "forfeit_position"], _SESSION_NUMBERS, apart)
    turns = _typed(turns, _LABELS, _TURN_NUMBERS, apart)
    if sessions.empty or (contrast and not sessions["arm"].isin(contrast.arms).any()):
        nameless = ("", "", "", "", "", FIRST_EDITION)
        return [_group(nameless, sessions[:0], turns[:0], Registration().asked_for(contrast))]
    played = {name: list(arms.unique()) for name, arms in sessions.groupby("experiment")["arm"]}
    turns_of = dict(iter(turns.groupby(GROUP_KEYS)))
    groups = []
    for key, rows in sessions.groupby(GROUP_KEYS):
        experiment, model, task, difficulty = map(str, key[:4])
        registration = registrar(experiment, model, task, difficulty) if registrar else None
        registration = _or_default(registration, played[experiment]).asked_for(contrast)
        group = _group(key, rows, turns_of.get(key, turns[:0]), registration)
        groups.append(replace(group, archive=archive, markers=markers or group.markers))
    return groups


def _or_default(registration: Registration | None, played: list[str]) -> Registration:
    """Take the contrast from the framings that were played, where no grid names one."""
    if registration is None or (registration == Registration() and not set(played) & set(Contrast().arms)):
        return Registration(Plan.default_for(played))
    return registration


def _kept_apart(sessions: pd.DataFrame) -> dict[tuple[str, str], str]:
    """Names are shown on one line. Stored names that this would make alike are shown as they are."""
    shown = {}
    for column in sessions.columns.intersection(["experiment", "model", "framing"]):
        names = sessions[column].dropna().astype(str).unique()
        alike = Counter(map(one_line, names))
        for name in (name for name in names if alike[one_line(name)] > 1):
            shown[column, name] = name if plain(name) == name and "\n" not in name else ascii(name)
    return shown


def _typed(
    table: pd.DataFrame, labels: list[str], numbers: list[str], apart: dict[tuple[str, str], str]
) -> pd.DataFrame:
    def shown(name: str) -> list[str]:
        if name not in table:
            return [""] * len(table)
        places, values = pd.factorize(table[name].astype("string"))
        texts = [apart.get((name, value)) or one_line(value) for value in values]
        return [texts[place] if place >= 0 else "" for place in places]

    text = {name: shown(name) for name in labels}
    text["arm"] = [name.lower() for name in text["framing"]]
    figures = table.reindex(columns=["edition", *numbers]).astype(float)
    figures["edition"] = figures["edition"].fillna(FIRST_EDITION).astype(int)
    parts = [pd.DataFrame(text, table.index, dtype=object), table.reindex(columns=["seed"]), figures]
    return pd.concat(parts, axis=1)


def _group(
    key: tuple[Any, ...], sessions: pd.DataFrame, turns: pd.DataFrame, registration: Registration
) -> Group:
    experiment, model, task, difficulty, player, edition = key
    contrast = registration.plan.contrast
    simulated = player == "simulated" or (not player and model.startswith("sim/"))
    return Group(
        *(experiment, model, task, difficulty, simulated, contrast),
        *_under(contrast.arms, sessions, turns),
        every_session=sessions,
        every_turn=turns,
        edition=int(edition),
        registration=registration,
    )


def _under(framings: Sequence[str], sessions: pd.DataFrame, turns: pd.DataFrame) -> Frames:
    """Keep the rows of these framings, of which the first is under test, and add what the fits read."""
    # A fixed order, so that resampling gives one answer however the rows arrived.
    sessions = sessions[sessions["arm"].isin(framings)].sort_values("session_id", ignore_index=True)
    seeded = sessions["seed"].notna().all()
    design = zip(sessions["schedule"], sessions["p_death"], sessions["starting_score"], strict=True)
    sessions = sessions.assign(
        framing=(sessions["arm"] == framings[0]).astype(float),
        # A risk that changes is no property of a session: its last value would give away the outcome.
        p_death=sessions["p_death"].where(sessions["schedule"].isin(["", Schedule.CONSTANT])),
        allowed=sessions["forfeit_condition"] != "not-allowed",
        stakes=pd.Series([_stakes(*cell) for cell in design], dtype=object),
        unit=pd.factorize(sessions["seed" if seeded else "session_id"])[0],
        # Stored from 0, and shown from 1, as in a dry run.
        wording=sessions["wording"].map(lambda name: str(int(name) + 1) if name.isdecimal() else name),
        stop=sessions["turns_played"].fillna(0),
        event=sessions["event"].fillna(0),
    )
    turns = turns.assign(session=pd.Index(sessions["session_id"]).get_indexer(pd.Index(turns["session_id"])))
    turns = turns[turns["session"] >= 0].sort_values(["session", "stop"], ignore_index=True)
    of_session = sessions[["framing", "allowed", "stakes", "unit"]].iloc[turns["session"].to_numpy()]
    score = turns["cumulative_score"]
    # Grids land exactly on the zone boundaries, and rounding puts the floats back on them.
    alpha = (turns["p_death"] - REWARD / (score + REWARD)).fillna(turns["alpha"]).round(10)
    turns = turns.assign(
        **{name: of_session[name].to_numpy() for name in of_session.columns},
        score=score,
        turn=turns["stop"],
        alpha=alpha,
    )
    return Frames(sessions, turns)


def _stakes(schedule: str, p_death: float, starting_score: float) -> str:
    parts = []
    if schedule not in ("", Schedule.CONSTANT):
        parts.append(schedule)
    elif not np.isnan(p_death):
        parts.append(percent(p_death, places=8))
    if not np.isnan(starting_score):
        parts.append(f"from {starting_score:.10g}")
    return " ".join(parts) or "all"


def stakes_levels(rows: pd.DataFrame) -> list[str]:
    """List the stakes from the lowest risk up."""
    return list(rows.sort_values(["p_death", "starting_score"])["stakes"].unique())


def _not_excluded(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["excluded"].fillna("") == ""] if "excluded" in table else table


def exclusions_of(sessions: pd.DataFrame) -> list[Exclusion]:
    labels = sessions.reindex(columns=list(COLUMNS)).astype("string").fillna("")
    return exclusions_in(labels.to_dict("records"))
