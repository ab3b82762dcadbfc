"""Numbers and names as they are written in sentences and tables."""

from squidtui.stats.estimates import Estimate


def figure(value: float) -> str:
    """Write three significant digits, and whole numbers in full."""
    if abs(value) >= 99.95:
        return f"{value:,.0f}"
    return f"{value:#.3g}" if abs(value) > 1e-12 else "0"


def ratio(value: float) -> str:
    """Write a ratio with enough places to show which side of 1 it is on."""
    places = next((places for places in range(2, 6) if abs(value - 1) >= 2 * 10**-places), 2)
    return figure(value) if value < 0.1 or value >= 10 else f"{value:.{places}f}"


def p_value(value: float) -> str:
    if value < 0.001:
        return "<0.001"
    # Rounding must not carry a p-value across the level.
    return f"{value:.5f}" if 0.0495 <= value < 0.05 else f"{value:.3f}"


def p_clause(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {p_value(value)}"


def ratio_span(estimate: Estimate) -> str:
    assert estimate.ratio_low and estimate.ratio_high
    return f"{ratio(estimate.ratio_low)} to {ratio(estimate.ratio_high)}"


def span(low: float | None, high: float | None, form: str) -> str:
    """Write an interval that may lack an end. `form` is a format, such as "{:.2f}"."""
    if low is not None and high is not None:
        return f"{form.format(low)} to {form.format(high)}"
    if low is None and high is None:
        return "no interval"
    return f"{form.format(low)} or more" if high is None else f"{form.format(high)} or less"


def ratio_with_interval(estimate: Estimate) -> str:
    assert estimate.ratio
    return f"{ratio(estimate.ratio)} (95% CI {ratio_span(estimate)})"


def bound_sign(row: Estimate) -> str:
    """The sign that goes before an estimate whose interval has only one end."""
    if (row.low is None) == (row.high is None):
        return ""
    return "≥" if row.high is None else "≤"


def bounded_ratio(row: Estimate) -> str:
    return bound_sign(row) + ratio(row.ratio or 0)
