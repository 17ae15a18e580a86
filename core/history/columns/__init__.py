"""Which of a history's other columns are known before a period is decided, and which only afterwards."""
