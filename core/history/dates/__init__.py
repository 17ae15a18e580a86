"""Counting time: from a column of dates and times to numbered periods, across zones and clock changes."""
