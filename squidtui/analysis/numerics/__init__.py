"""Statistical methods, which know nothing of groups."""
