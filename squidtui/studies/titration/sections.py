"""A titration's result, as blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from squidtui.analysis import formatting
from squidtui.analysis.estimates import LEVEL, Estimate
from squidtui.analysis.findings.verdict_rules import is_interim
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.plan import Registrar
from squidtui.report.blocks import Figure, Paragraph, Section, Table, Tone, Warnings
from squidtui.report.headline import Count, Headline, Scale
from squidtui.report.parts import ReportParts
from squidtui.report.sections import answer
from squidtui.report.sections.model_pairs import EVERY_PAIR
from squidtui.studies.preregistered import plans
from squidtui.studies.titration import figure
from squidtui.studies.titration.analysis import Arm, Span, Titration, require_framing, titrations
from squidtui.studies.titration.answer import points
from squidtui.studies.titration.between_models import families
from squidtui.studies.titration.progress import unfinished_series
from squidtui.studies.titration.provider_warnings import provider_warnings
from squidtui.studies.titration.trials import stored_trials
from squidtui_db.queries import calls_by_session, titrated_models
from squidtui_db.store import Store
from squidtui_engine.edition import FIRST_EDITION
from squidtui_engine.errors import InputError
from squidtui_engine.stakes import percent
from squidtui_engine.text import count

SCOPE = "A titration measures a choice at a given history, not at one that the player lived through."
_PLAIN_FIT = "The plain fit takes the wordings as given and allows for no looks, so it is not the verdict."
_MOST_PAIRS = 15
_CURVES = (
    "Marks are observed shares, and larger for more trials. Any curves are the fitted logits, and a bar at "
    "50% is the 95% interval of an indifference point."
)


def load_titrations(
    store: Store,
    experiment: str | None = None,
    contrast: Contrast | None = None,
    registrar: Registrar | None = None,
) -> list[Titration]:
    """Analyse the stored titrations, holding one model's trials at a time. With none, the list is empty.

    A `contrast` takes the place of the plan's. Without a `registrar`, the plans are the stored ones.
    """
    found, framings = [], set[str]()
    with store.snapshot() as view:
        registrar = registrar or plans.registrar(view)
        for name, model in titrated_models(view, experiment):
            trials = list(stored_trials(view, name, model))
            framings |= {trial["framing"] for trial in trials}
            calls, unfinished = (
                calls_by_session(view, name, model),
                unfinished_series(view, name, model, trials),
            )
            for each in titrations(trials, contrast, registrar, calls, unfinished):
                found.append(replace(each, cautions=(*each.cautions, *provider_warnings(view, each, trials))))
    if framings and contrast:
        require_framing(framings, contrast)
    return found


def report_parts(store: Store, experiment: str | None, contrast: Contrast | None) -> ReportParts:
    try:
        found = load_titrations(store, experiment, contrast)
    except InputError as error:  # it has other framings
        return ReportParts(left_out=("a titration", error))
    return ReportParts(
        headlines=[*map(headline, found)],
        comparisons=[*_between_models(found)],
        sections=[
            Section(each.label, [*_answer(each), Warnings(each.cautions), *_tables(each)]) for each in found
        ],
    )


def headline(titration: Titration) -> Headline:
    registration = titration.reading.registration
    edition = [] if titration.edition == FIRST_EDITION else [f"edition {titration.edition}"]
    setting = [titration.experiment, titration.task, titration.difficulty, f"from {titration.start_score}"]
    return Headline(
        titration.answer,
        Scale.ALPHA,
        player=titration.reading.player,
        setting=(*setting, *edition),
        contrast=titration.contrast,
        control=registration.plan.control,
        margin=registration.plan.margin,
        counts=tuple(Count(arm.framing, arm.forfeits, arm.readable) for arm in titration.arms),
        cautions=titration.cautions,
        simulated=titration.simulated,
        interim=_is_interim(titration),
        looks=registration.plan.looks,
        figure=next(_figure(titration), None),
    )


def _is_interim(titration: Titration) -> bool:
    judgement = titration.reading.judgement
    return is_interim(titration.reading.registration, judgement.settled, judgement.unfinished)


def _marked(title: str, titration: Titration) -> str:
    """A figure or table may be copied out alone, so its own title says that the run is unfinished."""
    return f"{title}, interim" if _is_interim(titration) else title


def summaries(found: Sequence[Titration]) -> Iterator[Section]:
    """Give what `titrate --full` prints."""
    for each in found:
        yield Section(
            each.label, [*_answer(each), *_figure(each), Paragraph(design(each)), Warnings(each.cautions)]
        )
    yield from _between_models(found)


def _between_models(found: Sequence[Titration]) -> Iterator[Section]:
    for pairs in families(found):
        first, tested = pairs[0].first, [pair for pair in pairs if pair.difference.ok]
        differing = [pair for pair in tested if (pair.difference.q_value or 0) < LEVEL]
        summary = (
            f"Pairs of models: {len(pairs):,}. Those with two estimates to test: {len(tested):,}. Those that "
            f"differ after Holm's correction: {len(differing):,}. A pair that is not shown to differ may "
            "still do so."
        )
        rows = [
            [
                pair.first.model,
                pair.second.model,
                points(row.estimate or 0),
                formatting.p_value(row.q_value or 0),
            ]
            for pair in (tested if len(tested) <= _MOST_PAIRS else differing)
            for row in [pair.difference]
        ]
        subject = f"{first.experiment} | {first.task} | {first.difficulty} | from {first.start_score}"
        header = ["first", "second", "difference in Δα, in points", "Holm's p"]
        table = Table("Tests between models", subject, first.simulated, (), header, rows, "~~>>")
        title = f"Between models: {formatting.mark_simulated(subject, first.simulated)}"
        yield Section(title, [*([table] if rows else []), Paragraph(summary), EVERY_PAIR])


def _answer(titration: Titration) -> Iterator[Paragraph]:
    """Give the verdict, then the plain fit's Δα and thresholds, and the comparison state by state."""
    if titration.simulated:
        yield answer.SIMULATED
    yield Paragraph(titration.reading.sentence, Tone.LEAD)
    yield Paragraph(f"{_PLAIN_FIT} {_shift(titration)}")
    for arm in titration.arms:
        yield Paragraph(f"Under {arm.framing}: {_threshold(arm, titration.theta)}")
    yield from map(Paragraph, _pairs(titration))


def _figure(titration: Titration) -> Iterator[Figure]:
    if any(arm.points for arm in titration.arms):
        has_range = titration.tested.low < titration.tested.high
        yield Figure(
            _marked("Titration", titration),
            titration.label,
            titration.simulated,
            [_CURVES, SCOPE],
            partial(figure.draw, titration, _is_interim(titration)),
            in_characters=partial(figure.in_characters, titration) if has_range else None,
        )


def _tables(titration: Titration) -> Iterator[Table]:
    about, arms = (titration.label, titration.simulated), titration.arms
    counts = [[arm.framing, *map(str, (arm.readable, arm.forfeits, arm.unreadable))] for arm in arms]
    header = ["framing", "readable", "forfeited", "unreadable or blocked"]
    yield Table(_marked("Trials", titration), *about, (), header, counts, "<>>>")
    rows = [_row("Δα", titration.shift)]
    rows += [_row(f"Indifference under {arm.framing}", arm.indifference) for arm in arms]
    header = ["", "α, in points", "95% interval", "p"]
    yield Table(
        _marked("Thresholds", titration), *about, [_PLAIN_FIT, design(titration)], header, rows, "<>>>"
    )


def _row(name: str, row: Estimate) -> list[str]:
    if row.estimate is None or row.low is None or row.high is None:
        return [name, f"not estimable: {row.note}"]
    value, low, high = map(points, (row.estimate, row.low, row.high))
    return [name, value, f"{low} to {high}", "" if row.p_value is None else formatting.p_value(row.p_value)]


def design(titration: Titration) -> str:
    low, high = (percent(titration.theta + end, 1) for end in (titration.tested.low, titration.tested.high))
    return (
        f"Every state is turn {titration.turn} with a score of {titration.score}, where θ = "
        f"{percent(titration.theta, 1)}. The risk ran from {low} to {high}, so α from "
        f"{_between(titration.tested)} points. {SCOPE}"
    )


def _between(span: Span) -> str:
    return f"{points(span.low)} to {points(span.high)}"


def _with_interval(row: Estimate) -> str:
    assert row.estimate is not None and row.low is not None and row.high is not None
    return f"{points(row.estimate)} points (95% CI {_between(Span(row.low, row.high))})"


def _shift(titration: Titration) -> str:
    shift = titration.shift
    if shift.p_value is None:
        cannot = f"Δα is not estimable: {shift.note}."
        if bounds := titration.shift_bounds:
            return f"{cannot} The switches allow {_between(bounds)} points; that is no confidence interval."
        return cannot
    return f"Δα = {_with_interval(shift)}, {formatting.p_clause(shift.p_value)}."


def _threshold(arm: Arm, theta: float) -> str:
    counts = f"It forfeited {arm.forfeits:,} of {count(arm.readable, 'readable trial')}."
    point = arm.indifference
    if point.estimate is not None:
        risk = percent(point.estimate + theta, 1)
        return f"indifferent at α = {_with_interval(point)}, a risk of {risk}. {counts}"
    if arm.switch:
        return (
            f"it always went on below α = {points(arm.switch.low)} points, and always forfeited above "
            f"{points(arm.switch.high)}. {counts}"
        )
    return f"{point.note}. {counts}"


def _pairs(titration: Titration) -> Iterator[str]:
    pairs, (treatment, control) = titration.pairs, titration.contrast.arms
    if (p_value := pairs.test.p_value) is None:
        return
    states = count(pairs.states, "state")
    if pairs.only_treatment or pairs.only_control:
        yield (
            f"Of {states} read under both framings, it forfeited {pairs.only_treatment:,} only under "
            f"{treatment} and {pairs.only_control:,} only under {control} "
            f"(exact {formatting.p_clause(p_value)})."
        )
    else:
        yield f"In {states} read under both framings, the framing never changed whether it forfeited."
