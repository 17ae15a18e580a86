"""Turns results into the data frames that pages and the command show. Nothing here draws a widget."""
