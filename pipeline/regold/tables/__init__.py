"""Read and write tables: CSV, TSV, JSON, JSONL, Parquet, xlsx, and tables in memory."""

from regold.tables.cells import find_column, format_cell, parse_list_cell
from regold.tables.memory import is_in_memory
from regold.tables.rows import SUFFIXES, TableRow, TableSource, describe_source, get_table_suffix, read_rows, write_rows

__all__ = [
    "SUFFIXES", "TableRow", "TableSource", "describe_source", "find_column", "format_cell", "get_table_suffix",
    "is_in_memory", "parse_list_cell", "read_rows", "write_rows",
]  # fmt: skip
