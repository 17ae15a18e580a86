"""Suites: many problems against many methods, described once and carried out as ordinary studies."""
