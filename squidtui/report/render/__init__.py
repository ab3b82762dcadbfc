"""The report to share: one HTML file, with its figures and tables as files for a paper."""
