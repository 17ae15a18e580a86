"""The forms of the New study and Decide pages: their steps and widgets, their wording, and their first guesses."""
