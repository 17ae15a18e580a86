"""The board: many studies' results in one table of problems against methods, with ranks and ratios."""
