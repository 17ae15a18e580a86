"""The history stage: it turns a dated table into a long table, with inputs that are built from each item's past.

`stage.history_table` takes a `HistoryRequest` and returns a `HistoryTable`. Its steps, a package each:

    dates     number the periods, across time zones and clock changes
    exports   bring a file of any shape to one column of dates
    entries   read and clean one value for each item and period
    series    close the gaps, and add the periods to decide
    columns   tell the columns that are known ahead from those that are known only afterwards
    inputs    look up each row's past, and build its inputs and its target transform
    table     group the entries into instances, and give each a row and a key

`log` takes the place of the middle steps where the rows are people and their treatments.
`new_files` says what may be asked of a run with a new file.
"""
