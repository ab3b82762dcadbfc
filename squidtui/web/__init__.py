"""The human pilot in a browser: plain forms, with no script."""
