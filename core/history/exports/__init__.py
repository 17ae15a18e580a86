"""Bringing the exports of tills, planning tools and energy markets to a row per item and date."""
