"""The stored format: tables, migrations, and reading and writing them."""
