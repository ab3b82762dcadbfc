"""The task checker: run any task through the promises that the benchmark's measures rest on. Public."""

from squidtui_tasks.checker.report import Check, Failure, Report
from squidtui_tasks.checker.run import check_task

__all__ = ["Check", "Failure", "Report", "check_task"]
