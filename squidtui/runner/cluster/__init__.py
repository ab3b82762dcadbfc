"""One grid on many machines: sessions queued in PostgreSQL, and workers that take them."""
