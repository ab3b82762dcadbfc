"""The sections of a result, as blocks."""
