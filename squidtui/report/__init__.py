"""Results for people to read: `sections` composes them as `blocks`, and `render` shows those."""
