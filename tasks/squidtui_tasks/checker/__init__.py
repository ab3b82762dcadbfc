"""The task checker: run any task through the promises that the benchmark's measures rest on."""

from squidtui_tasks.checker.run import check_task

__all__ = ["check_task"]
