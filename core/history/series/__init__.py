"""From entries to complete series: gaps are closed, and the periods to decide are added."""
