"""Lists and objects that JSON, Python or NumPy serialised into a string cell."""

import ast
import re
import warnings
from typing import Any

import jiter

_MAX_OBJECT_LITERAL_LENGTH = 200_000
_STRING = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""
# Without a leading zero, so that [1,000] and [007] stay text.
_NUMBER = r"-?(?:0|[1-9]\d*+)(?:\.\d*+)?(?:e[-+]?\d++)?(?![\w.-])"
_CONSTANTS = {"True": True, "true": True, "False": False, "false": False, "None": None, "null": None, "nan": None}
_SCALAR = rf"{_STRING}|{_NUMBER}|(?:{'|'.join(_CONSTANTS)})\b"
_ITEM = re.compile(rf"np\.\w++\(({_SCALAR})\)|({_SCALAR})", re.S)
# Between the dicts of a NumPy array. Group 1 skips strings, and the rest of the text after an unclosed quote.
_MISSING_COMMA = re.compile(rf"""({_STRING}|["'].*)|\}}(?=\s+\{{)""", re.S)
_LIST = re.compile(
    rf"(?:array\()?(?P<list>\[\s*+(?:(?:{_ITEM.pattern})\s*+,?\s*+)*+\])(?:(?:,\s*+dtype=[^()]*+)?\))?"
    rf"|(?P<tuple>\((?:{_STRING},\s*+)++{_STRING}?\))",
    re.S,
)


def is_list_literal(text: str) -> bool:
    return ("[" in text or text[:2] in ("('", '("')) and _LIST.fullmatch(text.strip()) is not None


def parse_list_literal(text: str) -> list[Any]:
    """`text` must satisfy `is_list_literal`. Numbers are returned as written, as strings."""
    match = _LIST.fullmatch(text.strip())
    # NumPy omits commas, and `literal_eval` would concatenate adjacent strings, so each item is parsed separately.
    items = _ITEM.findall(match["list"] or match["tuple"]) if match else []
    return [_parse_scalar(wrapped or plain) for wrapped, plain in items]


def parse_object_literal(cell: Any) -> Any:
    """Return the dict, or list of dicts, that the string `cell` serialises. Any other cell is returned unchanged."""
    if not isinstance(cell, str) or not re.match(r"""\s*+(?:\[\s*+)?\{\s*+["']""", cell):
        return cell
    try:
        return jiter.from_json(cell.encode())
    except ValueError:
        pass
    source = _MISSING_COMMA.sub(lambda match: match[1] or "},", cell[:_MAX_OBJECT_LITERAL_LENGTH].strip())
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval")
        value = ast.literal_eval(_ArrayUnwrapper().visit(tree))
    except SyntaxError, ValueError, TypeError, RecursionError, MemoryError:
        return cell
    return value if isinstance(value, dict | list) else cell


class _ArrayUnwrapper(ast.NodeTransformer):
    """Replaces `array([...], dtype=object)`, which pandas writes for a nested list, with the list."""

    def visit_Call(self, node: ast.Call) -> Any:
        is_array = isinstance(node.func, ast.Name) and node.func.id == "array" and node.args
        return self.visit(node.args[0]) if is_array else node


def _parse_scalar(token: str) -> Any:
    if token[0] not in "\"'":
        return _CONSTANTS.get(token, token.removesuffix("."))
    if "\\" not in token:
        return token[1:-1]
    try:
        return jiter.from_json(token.encode())
    except ValueError:
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            return str(ast.literal_eval(token)).encode(errors="replace").decode()
    except SyntaxError, ValueError:
        return token[1:-1]
