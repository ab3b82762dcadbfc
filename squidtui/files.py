"""Writing files so that neither a failure nor a slip of the hand loses an earlier one."""

import errno
import hashlib
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from uuid import uuid4

from squidtui_engine.errors import InputError


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Drafts:
    def __init__(self) -> None:
        self.by_target: dict[Path, Path] = {}
        self.set_aside: dict[Path, Path] = {}
        """The new name of each file that was in the way."""

    def of(self, path: Path) -> Path:
        """Name a temporary file to write in place of a path, and make its folder."""
        target = Path(os.path.realpath(path))  # a link stays a link
        if target.is_dir():  # or its rename would fail after others had gone through
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        return self.by_target.setdefault(target, target.with_name(f".{uuid4().hex}.tmp"))

    @property
    def notices(self) -> list[str]:
        return [
            f"Set {old.name} aside as {new.name}, since it is not as squidtui last wrote it."
            for old, new in self.set_aside.items()
        ]


@contextmanager
def replacing(written_before: Collection[str]) -> Iterator[Drafts]:
    """If the block ends without an error, rename each draft to its path, in order. Otherwise remove them.

    `written_before` has the digests of files that may be overwritten. Any other is set aside.
    """
    drafts = Drafts()
    try:
        yield drafts
        for target, draft in drafts.by_target.items():
            with suppress(OSError):  # there may be no earlier version
                shutil.copymode(target, draft)
            if (
                target.is_file()
                and (held := digest_of(target)) not in written_before
                and held != digest_of(draft)
            ):
                drafts.set_aside[target] = target.rename(_free_name(target))
            draft.replace(target)
    finally:
        for draft in drafts.by_target.values():
            with suppress(OSError):
                draft.unlink()


def _free_name(path: Path) -> Path:
    names = (path.with_name(f"{path.stem}.kept-{number}{path.suffix}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def require_html(path: Path, argument: str) -> Path:
    """Keep a report from overwriting a database or a grid."""
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise InputError(f"{argument} must name an HTML file, such as report.html, and {path} does not.")
    return path
