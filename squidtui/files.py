"""Writing files so that neither a failure nor a slip of the hand loses an earlier one."""

import errno
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from squidtui_engine.errors import InputError


@contextmanager
def replacing() -> Iterator[Callable[[Path], Path]]:
    """Give a function that names a temporary file to write in place of a path, and makes its folder.

    If the block ends without an error, each is renamed to its path, in order. Otherwise they are removed.
    """
    drafts: dict[Path, Path] = {}

    def draft_of(path: Path) -> Path:
        target = Path(os.path.realpath(path))  # a link stays a link
        if target.is_dir():  # or its rename would fail after others had gone through
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        return drafts.setdefault(target, target.with_name(f".{uuid4().hex}.tmp"))

    try:
        yield draft_of
        for target, draft in drafts.items():
            with suppress(OSError):  # there may be no earlier version
                shutil.copymode(target, draft)
            draft.replace(target)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def require_html(path: Path, argument: str) -> Path:
    """Keep a report from overwriting a database or a grid."""
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise InputError(f"{argument} must name an HTML file, such as report.html, and {path} does not.")
    return path
