"""The plan of an analysis, stored before the first call, with its looks and comprehension checks.

A titration stores its plan and its checks here too, and takes its own passes.
"""
