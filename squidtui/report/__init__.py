"""Text, HTML and figures made from results."""
