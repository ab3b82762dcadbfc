"""The analysis screen's tabs. To add one, subclass `AnalysisTab` and list it in the screen's `TABS`."""
