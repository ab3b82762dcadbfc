"""Running a command as a user whom permissions and limits bind, which root is not."""

import os
import pickle
import traceback

from click.testing import CliRunner

from squidtui.cli.main import main

NOBODY = 65534


def run_unprivileged(*arguments, before=lambda: None):
    """Return the exit status and the output. Run the command once before, so that its imports are done."""
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            if os.getuid() == 0:
                os.setgroups([])
                os.setgid(NOBODY)
                os.setuid(NOBODY)
            before()
            result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
            os.write(writer, pickle.dumps((result.exit_code, result.output)))
        except BaseException:
            os.write(writer, pickle.dumps((None, traceback.format_exc())))
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        outcome = pickle.load(pipe)
    os.waitpid(child, 0)
    return outcome
