"""The parts of the sessions' result, as blocks."""
