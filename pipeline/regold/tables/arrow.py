"""Build Arrow tables from JSON rows, with the column types and Hugging Face features of the original table."""

import base64
import json
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter
lazy import pyarrow as pa

from regold.console import print_notice
from regold.tables.cells import format_cell, list_columns

_FEATURES_KEY = b"huggingface"


def get_features(schema: pa.Schema | None) -> dict[str, Any]:
    """Return the `datasets` features in the metadata of `schema`, by column name."""
    try:
        return dict(json.loads(schema.metadata[_FEATURES_KEY])["info"]["features"]) if schema else {}
    except TypeError, LookupError, ValueError:
        return {}


def serialize_schema(schema: pa.Schema) -> str:
    """Return `schema` as base64. Metadata other than the features may describe the rows, so it is omitted."""
    return base64.b64encode(schema.with_metadata(_encode_features(get_features(schema))).serialize()).decode()


def deserialize_schema(text: str) -> pa.Schema:
    return pa.ipc.read_schema(pa.py_buffer(base64.b64decode(text)))


def build_arrow_table(rows: Sequence[dict[str, Any]], schema: pa.Schema | None = None) -> pa.Table:
    """A column has its type in `schema` if every value fits that type. Otherwise its type is inferred."""
    features = get_features(schema)
    types = {field.name: field.type for field in schema or ()}
    arrays = {}
    for name in dict.fromkeys([*types, *list_columns(rows)]):
        values = [row.get(name) for row in rows]
        array = _convert_values(values, types[name]) if name in types else None
        if array is None:
            array = _infer_array(values)
            features.pop(name, None)
            if name in types:
                print_notice(f"Column {name!r} is {array.type}, because a value does not fit {types[name]}")
        arrays[name] = array
    return pa.table(arrays, metadata=_encode_features(features))


def _encode_features(features: dict[str, Any]) -> dict[bytes, str]:
    return {_FEATURES_KEY: json.dumps({"info": {"features": features}})} if features else {}


def _convert_values(values: list[Any], data_type: pa.DataType) -> pa.Array | None:
    try:
        if decode := _create_decoder(data_type):
            values = list(map(decode, values))
        return pa.array(values, data_type)
    except pa.ArrowException, OverflowError, ValueError, TypeError:
        return None


def _infer_array(values: list[Any]) -> pa.Array:
    try:
        array = pa.array(values)
        if "struct<>" not in str(array.type):  # Parquet cannot store a struct without fields.
            return array.cast(_replace_null_type(array.type))
    except pa.ArrowException, OverflowError:
        pass
    return pa.array([None if value is None else format_cell(value) for value in values], pa.string())


def _replace_null_type(data_type: pa.DataType) -> pa.DataType:
    """A column that is empty in one split must have the same type as in the others, which is usually string."""
    if pa.types.is_list(data_type):
        return pa.list_(_replace_null_type(data_type.value_type))
    return pa.string() if pa.types.is_null(data_type) else data_type


def _create_decoder(data_type: pa.DataType) -> Callable[[Any], Any] | None:
    """Return a function from a JSON value to the Python value that `data_type` takes, or None if they are the same."""
    decode = _create_non_null_decoder(data_type)
    return decode and (lambda value: None if value is None else decode(value))


def _create_non_null_decoder(data_type: pa.DataType) -> Callable[[Any], Any] | None:
    if pa.types.is_struct(data_type):
        decoders = {field.name: decoder for field in data_type if (decoder := _create_decoder(field.type))}
        return (lambda value: value | {k: decode(value.get(k)) for k, decode in decoders.items()}) if decoders else None
    if pa.types.is_map(data_type):
        decode_item = _create_decoder(data_type.item_type)
        return lambda pairs: [(key, decode_item(item) if decode_item else item) for key, item in pairs]
    if pa.types.is_nested(data_type):
        decode_element = _create_decoder(data_type.value_type) if hasattr(data_type, "value_type") else None
        return decode_element and (lambda elements: list(map(decode_element, elements)))
    if pa.types.is_integer(data_type):
        return _reject_fraction
    if "binary" in str(data_type):
        return base64.urlsafe_b64decode
    python_types = {"timestamp": datetime, "date": date, "time": time, "duration": timedelta, "decimal": Decimal}
    python_type = next((value for prefix, value in python_types.items() if str(data_type).startswith(prefix)), None)
    return TypeAdapter(python_type).validate_python if python_type else None


def _reject_fraction(value: Any) -> Any:
    """Arrow would truncate a float to fit an integer column."""
    if isinstance(value, float) and not value.is_integer():
        raise ValueError(value)
    return value
