"""An Alembic revision for each format of the home folder. `db.schema` applies those that a folder lacks."""
