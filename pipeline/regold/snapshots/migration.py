"""Read format version 1 as version 2. Files are never rewritten, and keep their ids."""

import pyarrow as pa
import pyarrow.compute as pc

from regold.snapshots.format import SCHEMA, Row

ADDED_COLUMNS = ("candidates", "pages", "change_probability", "recheck_reason", "lookup", "choices")
ADDED_FIELDS = (*ADDED_COLUMNS, "review.source", "review.as_of")


def migrate_table(table: pa.Table) -> pa.Table:
    """Add the columns of version 2, with their defaults. Arrow's cast adds the fields of `review`, as nulls."""
    for name in ADDED_COLUMNS:
        default = pa.scalar(Row.model_fields[name].default, SCHEMA.field(name).type)
        table = table.append_column(name, pa.repeat(default, table.num_rows))
    return table.select(SCHEMA.names).cast(SCHEMA)


def has_version_2_content(table: pa.Table) -> bool:
    """Whether a field that a version 1 id does not cover has a value other than its default."""
    optional = [table["recheck_reason"], table["lookup"], table["choices"]]
    optional += [pc.struct_field(table["review"], name) for name in ("source", "as_of")]
    numbers = [table["change_probability"], *(pc.list_value_length(table[name]) for name in ("candidates", "pages"))]
    return any(column.null_count < table.num_rows for column in optional) or any(
        pc.max(column).as_py() for column in numbers
    )
