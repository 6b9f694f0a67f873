"""From the bytes of a file to a table, and from a table to the columns worth fitting.

    table = read_table(data)                       # bytes, or pasted text
    table = read_table(data, Reading(decimal=","))  # with an override
    X, rows = table.matrix(choose_columns(table).used)

Nothing here touches the disk or a cache. Input that cannot be used raises `Refusal`.
"""

from gmm_app.tables.choice import Choice, choose_columns
from gmm_app.tables.options import DECIMALS, ENCODINGS, SEPARATORS, Reading
from gmm_app.tables.read import read_table
from gmm_app.tables.table import Column, Table

__all__ = [
    "DECIMALS",
    "ENCODINGS",
    "SEPARATORS",
    "Choice",
    "Column",
    "Reading",
    "Table",
    "choose_columns",
    "read_table",
]
