"""An accurate forecast and its 80% range, to stand beside decisions whichever method made them.

`forecaster.py` learns the forecast, `errors.py` turns its errors into ranges, and `columns.py` lays both out.
"""
