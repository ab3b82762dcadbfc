"""Statistical methods that any study may use, and the one way from an interval to a verdict."""
