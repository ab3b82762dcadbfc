import os
import socket
import subprocess
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.lab import wait_until

REAL = Path(__file__).parents[2] / ".cache" / "real"


@pytest.fixture(scope="session")
def llama_url(tmp_path_factory):
    """Serve SmolLM2-135M-Instruct as `smol`, on loopback."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [REAL / "llama/bin/llama-server", "-m", REAL / "smol.gguf", "--alias", "smol", "--jinja"]
    command += ["--host", "127.0.0.1", "--port", str(port), "-c", "4096", "-t", "2", "--offline"]
    # A slot for each framing, so that neither pushes the other's system message out of the cache.
    command += ["-np", "2", "--slot-prompt-similarity", "0.3"]
    # Threads that spin while they wait slow each other down many times over on a busy machine.
    environment = os.environ | {"OMP_WAIT_POLICY": "PASSIVE", "KMP_BLOCKTIME": "0"}

    def ready():
        assert server.poll() is None, log.read_text()
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
            return True

    log = tmp_path_factory.mktemp("llama") / "server.log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, env=environment) as server,
    ):
        try:
            wait_until(ready)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()
