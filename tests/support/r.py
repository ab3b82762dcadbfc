"""One R session that runs many scripts, since loading `survival` takes longer than most of them."""

import shutil
import subprocess
from pathlib import Path

import pytest

_SERVE = """
invisible(compiler::enableJIT(0))
requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  words <- strsplit(line, "\t")[[1]]
  scope <- new.env()
  scope$commandArgs <- function(trailingOnly = FALSE) {
    if (trailingOnly) words[-(1:3)] else paste0("--file=", words[3])
  }
  sink(messages <- file(words[2], "w"), type = "message")
  outcome <- try(capture.output(invisible(eval(parse(words[3]), scope)), file = words[1]))
  sink(type = "message")
  close(messages)
  writeLines(if (inherits(outcome, "try-error")) "failed" else "done")
  flush(stdout())
}
"""


class R:
    is_installed = bool(shutil.which("Rscript"))

    def __init__(self, folder):
        self._folder, self._process = folder, None

    def close(self):
        if self._process:
            self._process.communicate()

    def run(self, script, *arguments):
        """Run a script as Rscript would, and return its output and its messages."""
        if not self.is_installed:
            pytest.skip("needs R")
        if not self._process:
            (self._folder / "serve.R").write_text(_SERVE)
            command = ["Rscript", self._folder / "serve.R"]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
        files = [self._folder / name for name in ("output", "messages")]
        print(*files, Path(script).resolve(), *arguments, sep="\t", file=self._process.stdin, flush=True)
        outcome = self._process.stdout.readline()
        output, messages = (file.read_text(encoding="utf-8") for file in files)
        assert outcome == "done\n", messages
        return output, messages
