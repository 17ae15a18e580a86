"""Rich's consoles, for tables, bold text and progress bars. Users' text is never read as markup.

Import this late, since a command that prints plain text starts sooner without Rich.
"""

from rich.console import Console

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
