"""Alembic runs this, inside the transaction of the `Database` that asked for the upgrade."""

from alembic import context

context.configure(**context.config.attributes, render_as_batch=True)
context.run_migrations()
