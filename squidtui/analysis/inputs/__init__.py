"""Reading tables and texts, and splitting them into the groups and rows that a fit sees."""
