"""The plan of an analysis, stored before the first call, with its looks and comprehension checks."""
