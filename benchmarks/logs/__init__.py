"""Logs of the same people week after week, simulated so that the true gain of any way of calling is known."""
