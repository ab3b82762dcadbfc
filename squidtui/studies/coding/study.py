"""Coding as a study."""

from collections.abc import Iterator

from squidtui.grid.conditions import differences, listed
from squidtui.report.blocks import Section
from squidtui.studies.base import Advice, ExportFile, Holding, Query, Study, Verification, run_state
from squidtui.studies.coding.verify import verify_codes
from squidtui_db import codes
from squidtui_db.accounts import Account
from squidtui_db.codebooks import CODEBOOKS
from squidtui_db.inventory import rows_by
from squidtui_db.merge import Merger
from squidtui_db.store import Store
from squidtui_engine.errors import InputError


class CodingStudy(Study):
    tables = (CODEBOOKS, codes.CODERS, codes.CODES, codes.CODING_CALLS)

    def export(self, store: Store, experiment: str | None) -> Iterator[ExportFile]:
        yield ExportFile("codes.csv", codes.code_rows(store, experiment), codes.CODE_COLUMNS)
        yield ExportFile("own_codes.csv", codes.own_code_rows(store, experiment), codes.OWN_CODE_COLUMNS)
        yield ExportFile("codebooks.csv", codes.codebook_rows(store), codes.CODEBOOK_COLUMNS)
        yield ExportFile("coding_calls.jsonl", codes.coding_call_rows(store, experiment))

    def verify(self, store: Store, experiment: str | None) -> Verification:
        return verify_codes(store, experiment)

    def status(self, store: Store) -> Iterator[Holding]:
        coded = rows_by(store, codes.CODES, "coder_kind", "coder")
        advice = Advice(
            "squidtui code --model NAME", "Give it the options that it began with. They were not stored."
        )
        for name, row in sorted(codes.coding_models(store).items()):
            account = codes.CoderAccount(name)
            run = run_state(
                store, account, row, account.call_count(store, name), account.billed_usd(store), advice
            )
            coder = codes.Coder(codes.CoderKind.MODEL, name)
            yield Holding("coding", str(coder), {"code": coded[coder.kind, name]}, run=run)
        for (kind, name), number in coded.items():
            if kind == codes.CoderKind.HUMAN:
                yield Holding("coding", str(codes.Coder(codes.CoderKind.HUMAN, name)), {"code": number})

    def accounts(self, store: Store, experiment: str | None) -> list[Account]:
        return [codes.CoderAccount(name) for name in codes.coding_models(store, experiment)]

    def merge(self, merger: Merger) -> None:
        ours = codes.coding_models(merger.target)
        for name, coder in codes.coding_models(merger.source, merger.experiment).items():
            if name not in ours:
                merger.add_account(codes.CoderAccount(name), coder)
            elif changes := differences(ours[name].conditions, coder.conditions):
                raise InputError(
                    f"Coder {name!r} in {merger.source.name} is unlike the one in {merger.target.name}: "
                    f"{listed(changes)}. Nothing of it was merged. Keep the two databases apart."
                )
        merger.copy_new_keys(CODEBOOKS)
        merger.copy_table(codes.CODES)
        merger.copy_table(codes.CODING_CALLS)

    def appendix(self, store: Store, query: Query) -> list[Section]:
        from squidtui.studies.coding import sections

        return sections.appendix(store, query.experiment, query.contrast)
