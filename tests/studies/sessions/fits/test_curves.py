import subprocess
import sys

PROGRAM = """
import sys, numpy, pandas
from squidtui.studies.sessions.fits import curves
seen = []
note = lambda event, args: event == "import" and args[0] == "autograd" and seen.append({*vars(numpy)})
sys.addaudithook(note)
curves._curve("neutral", None, pandas.DataFrame({"stop": [1, 2], "event": [1, 0]}))
print(sorted({*numpy.__all__} - seen[0]))
"""


def test_no_other_thread_can_add_to_numpy_while_lifelines_is_imported():
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], text=True) == "[]\n"
