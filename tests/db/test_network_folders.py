"""A folder whose locks fail, as on NFS and Lustre. A preloaded library makes a real one do so."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

NO_LOCKS = """
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
static int call(int file, int command, long argument) {
    if (command != F_SETLK && command != F_SETLKW) return syscall(SYS_fcntl, file, command, argument);
    errno = ENOSYS;
    return -1;
}
int plain(int, int, long) __asm__("fcntl");
int large(int, int, long) __asm__("fcntl64");
int plain(int file, int command, long argument) { return call(file, command, argument); }
int large(int file, int command, long argument) { return call(file, command, argument); }
"""


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and a C compiler")
def test_the_advice_is_a_local_disk_or_postgresql(lab, request):
    request.addfinalizer((folder := TemporaryDirectory()).cleanup)  # the lab's folder may allow no programs
    library = Path(folder.name, "no_locks.so")
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=NO_LOCKS.encode(), check=True)
    run = lab.start_afresh("batch", lab.grid(), env=os.environ | {"LD_PRELOAD": str(library)})
    said = run.communicate()[1]
    assert run.returncode and "local disk" in said and "PostgreSQL" in said and "Traceback" not in said
