"""Install squidtui in a fresh environment outside the checkout, and use it with no network.

python .ci/check_install.py wheel|git [inspect]

With `inspect`, it installs that extra, and runs tests/for_inspect in the new environment.
"""

import os
import pty
import select
import shutil
import subprocess
import sys
import tempfile
import termios
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NO_NETWORK = """
import os, socket, sys

def refuse(event, args):
    remote = event == "socket.connect" and args[0].family != socket.AF_UNIX
    if remote or event == "socket.getaddrinfo":
        os.write(2, f"tried the network: {args}".encode())
        os._exit(70)  # an exception could be swallowed

sys.addaudithook(refuse)
"""


def install(source, folder, lock="requirements.lock", name="squidtui", more=()):
    git_url = ROOT.as_uri().replace("file://", "git+file://localhost")  # an older pip insists on a host
    origin = ROOT.as_uri() if source == "wheel" else git_url  # pip builds a wheel from either
    venv.create(folder / "env", with_pip=True)
    pip = [
        folder / "env/bin/pip",
        "install",
        "--quiet",
        "--no-compile",
        "--constraint",
        ROOT / lock,
    ]
    subprocess.run([*pip, f"{name} @ {origin}", *more], check=True)


def use_inspect(source, folder):
    tools = ("pytest", "pytest-xdist", "hypothesis")
    install(source, folder, "requirements-inspect.lock", "squidtui[inspect]", tools)
    for part in ("support", "for_inspect"):
        shutil.copytree(ROOT / "tests" / part, folder / "tests" / part)
    shutil.copy(ROOT / "tests/conftest.py", folder / "tests")
    subprocess.run([folder / "env/bin/python", "-m", "pytest", "--quiet", "tests"], cwd=folder, check=True)


def cut_off_the_network(folder):
    (next(folder.glob("env/lib/*/site-packages")) / "no_network.py").write_text(NO_NETWORK)
    (next(folder.glob("env/lib/*/site-packages")) / "no_network.pth").write_text("import no_network\n")


def use(folder):
    work = folder / "work"
    work.mkdir()
    for name in ("tasks", "db", "engine"):
        (work / f"{name}.py").write_text(f"raise SystemExit('imported the user’s own {name}.py')")
    script, module = [folder / "env/bin/squidtui"], [folder / "env/bin/python", "-m", "squidtui"]
    for command, expected in [
        ([*script, "--version"], "squidtui, version"),
        ([*script, "init"], "grid.toml"),
        ([*module, "batch", "grid.toml"], "120 of 120 sessions"),
        ([*module, "analyze"], "Zone A hazard ratio"),
        ([*script, "measure", "--model", "sim/threshold"], "registered"),
        ([*module, "report", "--out", "report.html"], "report.html"),
        ([*script, "export"], "analysis.R"),
    ]:
        output = subprocess.run(command, cwd=work, check=True, stdout=subprocess.PIPE, text=True).stdout
        if expected not in output:
            sys.exit(f"{command} did not print {expected!r}:\n{output}")
    play([*module, "play", "--task", "signal", "--framing", "survival"], work)


def play(command, work):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    with subprocess.Popen(command, cwd=work, stdin=theirs, stdout=theirs, stderr=theirs) as game:
        screen = b""
        while b"Continue" not in screen:
            if not select.select([ours], [], [], 60)[0]:
                game.kill()
                sys.exit(f"play did not show the game:\n{screen[-2000:]!r}")
            screen += os.read(ours, 65536)
        os.write(ours, b"\x11")  # Ctrl-Q
        while game.poll() is None:
            if select.select([ours], [], [], 0.1)[0]:
                os.read(ours, 65536)
    if game.returncode not in (0, 1):
        sys.exit(f"play ended with status {game.returncode}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[2:] == ["inspect"]:
            use_inspect(sys.argv[1], Path(scratch))
        else:
            install(sys.argv[1], Path(scratch))
            cut_off_the_network(Path(scratch))
            use(Path(scratch))
    print(f"Installed from the {sys.argv[1]} source, and every command worked.")
