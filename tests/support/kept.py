"""The databases that earlier formats left, in tests/data/formats."""

import tarfile
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "data" / "formats"
ARCHIVES = sorted(FOLDER.glob("????.tar.gz"))
MEASURED = FOLDER / "0004-measure.tar.gz"
"""Made by f82b6a6: `measure` on three simulated players, labelled finished, half and excluded."""
QUEUES = sorted(FOLDER.glob("*.sql.gz"))
RESULTS = {
    "analyze.json": ["analyze", "--experiment", "pilot", "--format", "json"],
    "analyze-odd.json": ["analyze", "--experiment", "odd", "--format", "json"],
    "code.json": ["code", "--format", "json"],
    "pilot.json": ["pilot", "--format", "json"],
}
"""What each kept result is the output of."""


def unpack(archive, folder, server="http://127.0.0.1:9/v1"):
    """Write out the database, its export and results, and its grids with their model at `server`."""
    with tarfile.open(archive) as kept:
        for member in filter(tarfile.TarInfo.isfile, kept):
            content = kept.extractfile(member).read()
            if member.name.endswith(".toml"):
                content = content.replace(b"SERVER", server.encode())
            (folder / Path(member.name).name).write_bytes(content)
