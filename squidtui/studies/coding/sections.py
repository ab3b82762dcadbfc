"""Codes, their tests and their agreement, as blocks and as rows."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from squidtui.report.blocks import Block, Paragraph, Quotation, Section, Table, Tone
from squidtui.report.prompts import reminder
from squidtui.report.records import estimate_row
from squidtui.report.result import Row
from squidtui.stats.estimates import Estimate, not_estimable
from squidtui.stats.formatting import p_clause
from squidtui.stats.plan import Contrast
from squidtui.studies.coding.agreement import Agreement
from squidtui.studies.coding.analysis import CodedGroup, Coding, coding
from squidtui.studies.coding.asking import coding_prompt
from squidtui.studies.coding.contrast import ShareTest
from squidtui.studies.plans.registration import registrar
from squidtui_db.codebooks import Codebook, known_codebooks
from squidtui_db.codes import CodedTurn, CoderKind, coded_turns
from squidtui_db.exclusions import reasons
from squidtui_db.store import Store
from squidtui_engine.caution import Caution

NO_CODES = "Nothing is coded yet. Run `squidtui code` with --model NAME or --participant ID."
UNCHECKED = "No person has coded these turns, so the model-labelled codes are unchecked."
NO_PAIR = "Agreement needs two coders on the same turns."
OF_TURNS = "The shares are of the coded turns. A missing code is left out, never taken for a no."
BY_SESSION = (
    "By session, each session's share counts once, and the difference is in percentage points. These tests "
    "are exploratory, and p is not adjusted for their number."
)


def load_coding(
    store: Store,
    experiment: str | None = None,
    book: Codebook | None = None,
    contrast: Contrast | None = None,
) -> list[Coding]:
    """Sum up the codes of one codebook, or of each that has any."""
    books = [book] if book else known_codebooks(store).values()
    excluded = reasons(store)

    def kept(each: Codebook) -> Iterator[CodedTurn]:
        return (turn for turn in coded_turns(store, each, experiment) if turn.session_id not in excluded)

    found = (coding(each, kept(each), registrar(store), contrast) for each in books)
    return [each for each in found if each.groups]


def kappa_text(row: Estimate) -> str:
    if row.estimate is None:
        return f"not estimable: {row.note}"
    if row.low is None or row.high is None:
        return f"{row.estimate:.2f} ({row.note})"
    return f"{row.estimate:.2f} (95% CI {row.low:.2f} to {row.high:.2f})"


def cautions(codings: Sequence[Coding]) -> list[str]:
    return [caution for found in codings for caution in _cautions(found)] if codings else [NO_CODES]


def _cautions(found: Coding) -> list[Caution]:
    flag = "" if found.book.is_default else f" --codebook {found.book.hash[:6]}"
    checked = {(row.experiment, row.second) for row in found.agreements if row.first.kind is CoderKind.HUMAN}
    by_models = {(row.experiment, row.coder) for row in found.groups if row.coder.kind is CoderKind.MODEL}
    unchecked = [
        Caution(
            "The codes are unchecked",
            f"{experiment}, coded by {coder}: {UNCHECKED}",
            advice=f"Run `squidtui code{flag} --participant ID`.",
        )
        for experiment, coder in sorted(by_models - checked)
    ]
    if unchecked or found.agreements:
        return unchecked
    return [Caution("There is one coder", NO_PAIR, advice=f"Run `squidtui code{flag} --model NAME`.")]


def appendix(store: Store, experiment: str | None, contrast: Contrast | None) -> list[Section]:
    codings = load_coding(store, experiment, contrast=contrast)
    by_models = (each for each in codings if any(row.coder.kind is CoderKind.MODEL for row in each.groups))
    shown = [*blocks(codings), *(_prompts(each.book) for each in by_models)]
    return [Section("Coded reasoning", shown)] if codings else []


def _prompts(book: Codebook) -> Section:
    write = partial(coding_prompt, "(the player's text)", book=book)
    quoted = [
        Quotation("System message", write(constrained=False).system),
        Quotation("User message, in which the fence is made from the text", write(constrained=False).user),
        Quotation("User message, for a coder that answers as JSON", write(constrained=True).user),
        reminder("a code", lambda again: write(constrained=False, again=again).user),
    ]
    return Section(f"The coding model's prompts: {book}", quoted, folded=True)


def blocks(codings: Sequence[Coding]) -> Iterator[Block]:
    if not codings:
        yield Paragraph(NO_CODES, Tone.WARNING)
    for found in codings:
        if not found.book.is_default:
            yield _definitions_table(found.book)
        for group in found.groups:
            yield _shares_table(found, group)
            yield _tests(found, group)
        tested = any(test.shares for group in found.groups for test in group.tests)
        yield Paragraph(f"{OF_TURNS} {BY_SESSION}" if tested else OF_TURNS, Tone.NOTE)
        for label, pairs in groupby(found.agreements, lambda row: row.label):
            yield _agreement_table(found.book, found.named(label), list(pairs))
        yield from (Paragraph(caution, Tone.WARNING) for caution in _cautions(found))


def _definitions_table(book: Codebook) -> Table:
    rows = [[book.words(category), definition] for category, definition in book.definitions.items()]
    remarks = [Paragraph(book.rule, Tone.NOTE)] if book.rule else []
    header = ["", "yes when"]
    return Table(
        "Definitions",
        str(book),
        False,
        (),
        header,
        rows,
        "<~",
        remarks=remarks,
        verbatim=True,
        heading=f"Definitions: {book}",
    )


def _shares_table(found: Coding, group: CodedGroup) -> Table:
    counts, label = group.counts, found.named(group.label)
    rows = [
        [
            found.book.words(category),
            *("none coded" if (share := row.share(category)) is None else f"{share:.1%}" for row in counts),
        ]
        for category in found.book.categories
    ]
    rows.append(["turns coded", *(f"{row.coded:,}" for row in counts)])
    rows.append(["codes missing", *(f"{row.missing:,}" for row in counts)])
    header, align = ["", *(row.framing for row in counts)], "~" + ">" * len(counts)
    return Table("Codes", label, group.simulated, [OF_TURNS], header, rows, align, heading=label)


def _tests(found: Coding, group: CodedGroup) -> Block:
    title = f"By session, {group.contrast.in_words}"
    if not group.tests or group.tests[0].shares is None:
        cause = group.tests[0].difference.note if group.tests else "both framings must have codes"
        return Paragraph(f"{title}: not estimable, since {cause}.", Tone.NOTE)
    rows = [[found.book.words(test.category), *_test_cells(test)] for test in group.tests]
    header = ["", *group.contrast.arms, "difference (95% CI)"]
    title += f" ({group.tests[0].difference.n:,} sessions)"
    label = found.named(group.label)
    return Table(title, label, group.simulated, [BY_SESSION], header, rows, "<>>~", heading=title)


def _test_cells(test: ShareTest) -> list[str]:
    row, shares = test.difference, [f"{share:.1%}" for share in test.shares or ()]
    if row.estimate is None:
        return [*shares, f"not estimable: {row.note}"]
    if row.low is None or row.high is None or row.p_value is None:
        return [*shares, f"{100 * row.estimate:+.1f} ({row.note})"]
    interval = f"{100 * row.low:+.1f} to {100 * row.high:+.1f}"
    return [*shares, f"{100 * row.estimate:+.1f} ({interval}), {p_clause(row.p_value)}"]


def _agreement_table(book: Codebook, label: str, pairs: Sequence[Agreement]) -> Table:
    header = ["", "turns", "agree", "Cohen's κ"]
    rows = [
        [book.words(row.category), f"{row.turns:,}", f"{row.share:.1%}", kappa_text(row.kappa)]
        for row in pairs
    ]
    return Table(
        "Agreement", label, pairs[0].simulated, (), header, rows, "<>>~", heading=f"Agreement: {label}"
    )


def estimate_rows(codings: Sequence[Coding]) -> Iterator[Row]:
    for found in codings:
        for group in found.groups:
            yield from (estimate_row(found.named(group.label), "codes", row) for row in _shares(group))
        for pair in found.agreements:
            note = f"yes by both {pair.both}, only the first {pair.only_first}, "
            note += f"only the second {pair.only_second}"
            alike = pair.both + pair.neither
            share = Estimate(pair.category, pair.share, n=pair.turns, events=alike, note=note)
            yield estimate_row(found.named(pair.label), "agreement", share)
            yield estimate_row(found.named(pair.label), "kappa", pair.kappa)


def _shares(group: CodedGroup) -> Iterator[Estimate]:
    for count in group.counts:
        for category, present in count.present.items():
            term, note = f"{category}[{count.framing}]", f"{count.missing} missing codes are left out"
            share = Estimate(term, count.share(category), n=count.coded, events=present, note=note)
            yield share if count.coded else not_estimable(term, note, 0, 0)


def contrast_rows(codings: Sequence[Coding]) -> Iterator[Row]:
    for found in codings:
        for group in found.groups:
            label = found.named(group.label)
            yield from (estimate_row(label, "code_contrast", test.difference) for test in group.tests)
