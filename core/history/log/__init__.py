"""A *log*: a history of people, in which each row has a person's outcome and then the treatment that followed it.

It differs from a history of sales in one thing. A row's own outcome is known when the row is decided, so it is an
input, and the target is made of the outcomes after it. `table.build_log` is the stage for such rows.
"""
