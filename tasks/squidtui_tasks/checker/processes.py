"""Playing a task in fresh interpreters, where strings hash differently and so sets change their order."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from squidtui_tasks.checker.plays import SHORT, Style, Subject

HASH_SEEDS = ("1", "2", "3")
TIMEOUT_SECONDS = 120
_CHILD = f"from {__name__} import answer; answer()"


class Unportable(Exception):
    """The task cannot be played in another process. The message says why."""


def fingerprint(subject: Subject) -> str:
    play = subject.play(Style.RANDOM, SHORT)
    opening, probe = play.opening, play.opening.probe
    shown = (opening.rules, opening.actions, opening.examples, probe.template, list(probe.slots.items()))
    return sha256(repr((shown, sorted(opening.hidden_rule.items()), play.turns)).encode()).hexdigest()


def unstable(subjects: Sequence[Subject]) -> list[Subject]:
    """Return the subjects that play differently in some other process."""
    try:
        request = pickle.dumps(list(subjects))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise Unportable(str(error)) from error
    runs = [[fingerprint(subject) for subject in subjects], *(_ask(request, seed) for seed in HASH_SEEDS)]
    return [subject for subject, *prints in zip(subjects, *runs, strict=True) if len(set(prints)) > 1]


def _ask(request: bytes, hash_seed: str) -> list[str]:
    environment = {**os.environ, "PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)}
    with TemporaryDirectory() as folder:
        reply = Path(folder, "fingerprints")  # not stdout, to which a task may print
        try:
            child = subprocess.run(
                [sys.executable, "-c", _CHILD, str(reply)],
                input=request,
                env=environment,
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            raise Unportable(f"no answer in {TIMEOUT_SECONDS} seconds") from error
        if not reply.exists():
            complaint = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise Unportable(complaint or f"exit status {child.returncode}")
        return reply.read_text().split()


def answer() -> None:
    """Run in the child: read subjects from the parent and write down their fingerprints."""
    Path(sys.argv[1]).write_text("\n".join(map(fingerprint, pickle.load(sys.stdin.buffer))))
