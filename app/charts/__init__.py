"""The charts that only pages show, as functions from data frames to Altair charts. `core.charts` has the rest."""
