"""The steps of the migration to format 3, with a module for each kind of stored data."""
