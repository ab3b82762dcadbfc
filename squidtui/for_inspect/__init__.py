"""The standard study as a task of Inspect AI, and stored data as its logs. Both need squidtui[inspect]."""
