"""A titration's warnings that only its stored calls can show."""

from collections.abc import Iterator, Sequence

import pandas as pd

from squidtui.analysis.findings.refusals import refusal_warnings
from squidtui.analysis.fits import refusals
from squidtui.studies.titration.analysis import Titration
from squidtui.studies.titration.states import Series
from squidtui_db import troubles
from squidtui_db.store import Record, Store
from squidtui_engine.caution import Caution
from squidtui_engine.served import changes_of_model
from squidtui_engine.task import Difficulty


def provider_warnings(store: Store, titration: Titration, trials: Sequence[Record]) -> Iterator[Caution]:
    """`trials` are those of the titration's model."""
    series = Series(titration.task, Difficulty(titration.difficulty), titration.start_score)
    own = [(trial["session_id"], trial["framing"], trial["seed"]) for trial in trials if series.holds(trial)]
    session_id, plan = own[0][0], titration.reading.registration.plan
    attempts = troubles.first_attempts(store, session_id)
    counted = refusals.count(attempts, pd.DataFrame(own, columns=["session_id", "arm", "unit"]))
    yield from refusal_warnings(refusals.compare(counted, plan), plan)
    yield from changes_of_model(troubles.served_in_group(store, session_id))
