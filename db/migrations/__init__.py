"""The migrations, which rewrite an older home folder once, so that all other code knows a single format.

A migration must give the same result in every later release, so it imports nothing from the rest of dflboard.
"""
