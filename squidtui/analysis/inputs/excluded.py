"""The rows that the user has marked as excluded."""

import pandas as pd

from squidtui_engine.exclusions import COLUMNS, Exclusion, exclusions_in


def kept(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["excluded"].fillna("") == ""] if "excluded" in table else table


def exclusions_of(sessions: pd.DataFrame) -> list[Exclusion]:
    labels = sessions.reindex(columns=list(COLUMNS)).astype("string").fillna("")
    return exclusions_in(labels.to_dict("records"))
