"""The history stage: from a dated table to a long table with inputs that are built from each item's past."""
