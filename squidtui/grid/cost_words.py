"""A forecast of cost in words, for the terminal and the app."""

from collections.abc import Sequence

from squidtui.grid.cost import OUTPUT_TOKENS, ModelForecast
from squidtui_engine.text import dollars, plain


def cost_of(forecast: ModelForecast) -> str:
    if forecast.spec.simulated:
        return "none (simulated)"
    return _span(*forecast.cost) if forecast.cost else "no known price"


def notes_on(forecasts: Sequence[ModelForecast], cap: float | None) -> list[str]:
    notes = [f"{plain(row.spec.title)}: {row.basis}" for row in forecasts if row.basis]
    if unknown := [plain(row.spec.title) for row in forecasts if row.calls and not row.basis]:
        opening = f"{', '.join(unknown)}: no like calls are stored, so that" if notes else "That"
        notes.append(
            f"{opening} is if nothing is asked again. Input tokens are estimated, and the cost runs from "
            f"{OUTPUT_TOKENS[0]} to {OUTPUT_TOKENS[1]:,} output tokens a call. A small pilot narrows it."
        )
    if cap is not None:
        notes.append(f"The run stops before it passes {dollars(cap)}.")
    return notes


def _span(low: float, high: float) -> str:
    if dollars(low) != dollars(high):
        return f"{dollars(low)} to {dollars(high)}"
    return f"about {dollars(low)}" if low else dollars(low)
