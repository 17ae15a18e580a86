"""The charts that the kinds of decision draw. Each is a function of one instance's table."""
