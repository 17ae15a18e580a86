"""The kinds of decision: a choice, an amount, an offer and a schedule. Each says how it is listed and drawn."""
