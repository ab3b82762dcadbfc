"""The built-in tasks, the registry of installed tasks, and the task checker."""
