"""From a grid to stored sessions: planning, the session driver, scheduling and the budget."""
