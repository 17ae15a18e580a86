"""From a file's rows to clean entries: one value for each item and period that the file has."""
