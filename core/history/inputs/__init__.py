"""Each item's past as it was known at the time of each decision, and the inputs that are built from it."""
