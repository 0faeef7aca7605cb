"""An infobox's parameters, as fields with labels in plain words."""

import re

from regold.documents.document import Passage
from regold.documents.marked_text import BREAK, ITEM, build_fields, mark_link, strip_markers

_LAYOUT_KEY = re.compile(
    r"(?<![a-z])(?:image(?! sensor)|logo|caption|signature|screenshot|insignia|wordmark|upright|alt"
    r"|pic(?:ture)?|pixels)"
    r"(?:size|alt|caption|upright|width)?(?![a-z])|caption$|logo$|pronunc|coord|honorific|footnote|\bref\d*$"
    r"|\bcolou?r\d"
    r"|^(?:pushpin|mapframe|pattern |\d pattern |\d (?:body|shorts)|(?:body|socks|shorts|(?:left|right) ?arm)\d)"
    r"|^(?:map|flag|seal|symbol|shield|uniform|module|embed|embedded)\d*(?: (?:size|width|type|link|border|alt))?\d*$"
    r"|(?:(?:body|title|above|below|header|label|data)(?:style|class)|(?:bg|text|font|background|border) ?colou?r)\d*$"
    r"|^(?:name|current|child|subbox|decat|collapsible|sp)$|expand$|^[a-z]\d*$"
)
_LAYOUT_VALUE = re.compile(r".*\.(?:svg|png|jpe?g|gif)|\d+ ?(?:px|em)|#[\da-f]{6}", re.IGNORECASE)
_ABBREVIATIONS = {
    "gm": "general manager", "num": "number of", "no": "number of", "champ": "championships",
    "champs": "championships", "conf": "conference", "div": "division", "cons": "constructors'",
    "hq": "headquarters", "ceo": "CEO", "gdp": "GDP", "currentclub": "current club", "currentteam": "current team",
    "pastteams": "teams", "clubnumber": "club number", "presbo": "president of baseball operations",
    "unitssold": "units sold", "unitsshipped": "units shipped", "topgame": "best-selling game",
    "singlestitles": "singles titles", "doublestitles": "doubles titles", "ws": "World Series", "wc": "wild card",
    "careerprizemoney": "career prize money", "currentsinglesranking": "current singles ranking", "pos": "position",
    "ground": "home ground", "parent": "parent organization", "subsid": "subsidiaries", "est": "estimate",
    "releasedate": "release date", "sb": "Super Bowl", "mostwins": "most wins",
    "primeminister": "prime minister", "vicepresident": "vice president",
}  # fmt: skip
# Many infoboxes hold a label in one parameter and its value in another: leader_title2 and leader_name2.
_LABEL_PART = re.compile(r"[ _]?(?:title|position|pfo|type|label)(?=[ _]?\d*$)")
_VALUE_PART = re.compile(r"[ _]?(?:name|value|data|info)(?=[ _]?\d*$)")
_VALUE_KEY_BY_LABEL_KEY = {"chrtitle": "chairman", "mgrtitle": "manager", "owntitle": "owner"}
_TERM_KEY = re.compile(
    "office|order|term[_ ]?(?:start|end)|predecessor|successor"
    "|(?:vice)?president|primeminister|deputy|monarch|governor|leader"
)
_NEW_LINE_ITEM = re.compile(rf"\n[*#:]+|{ITEM}")
# A line that starts with a parenthesis or a year continues the previous line.
_NEW_BREAK_ITEM = re.compile(rf"{BREAK}(?![\s{BREAK}]{{0,20}}(?:\x01[^\x02]{{0,200}}\x02)?(?:\(|\d{{4}}))")


def parse_infobox(parameters: dict[str, str], title: str) -> list[Passage]:
    values_by_key = {key: value for key, value in parameters.items() if value and not is_layout_parameter(key, value)}
    passages = _parse_office_terms(values_by_key, title or strip_markers(parameters.get("name", "")))
    values = {_VALUE_PART.sub("", key): key for key in values_by_key}
    labels = {}
    for key in list(values_by_key):
        paired = values.get(_VALUE_KEY_BY_LABEL_KEY.get(key) or _LABEL_PART.sub("", key))
        if paired and paired != key and paired not in labels and key not in labels and paired in values_by_key:
            labels[paired] = strip_markers(values_by_key.pop(key))
    for key in list(values_by_key):
        if dated := next((other for other in _get_dated_keys(key) if other in values_by_key), None):
            values_by_key[dated] += f" ({values_by_key.pop(key)})"
    for key, value in values_by_key.items():
        passages += build_fields("", labels.get(key) or format_label(key), _split_items(value))
    return passages


def _split_items(value: str) -> list[str]:
    separator = _NEW_LINE_ITEM if _NEW_LINE_ITEM.search(f"\n{value}") else _NEW_BREAK_ITEM
    return [item.strip() for item in separator.split(f"\n{value}") if item.strip()]


def is_layout_parameter(key: str, value: str) -> bool:
    return bool(_LAYOUT_KEY.search(key.replace("_", " ")) or (len(value) < 300 and _LAYOUT_VALUE.fullmatch(value)))


def _get_dated_keys(key: str) -> list[str]:
    """Return the keys whose date `key` may hold: num_employees_year dates num_employees, and years2 team2."""
    if career := re.fullmatch(r"(\w*)years(\d+)", key):
        return [f"{career[1]}{name}{career[2]}" for name in ("team", "clubs", "club")]
    return [key.removesuffix("_year")] if key.endswith("_year") else []


def format_label(key: str) -> str:
    parts = re.sub(r"\d{1,2}(?=[_ ]|$)(?<!\d{3})", "", key).replace("_", " ").split()
    return " ".join(_ABBREVIATIONS.get(part, part) for part in parts).replace("of of", "of")


def _parse_office_terms(values_by_key: dict[str, str], holder: str) -> list[Passage]:
    """Remove each term of office from `values_by_key`, and return it as one field.

    Parameters with the term's number (deputy2, monarch2) are true of that term only, so they are not separate fields.
    """
    keys_by_number: dict[str, dict[str, str]] = {}
    for key in values_by_key:
        name = key.rstrip("0123456789")
        if name != key or _TERM_KEY.fullmatch(name):
            keys_by_number.setdefault(key[len(name) :], {})[re.sub("[_ ]", "", name)] = key
    passages = []
    for keys in keys_by_number.values():
        office_name = next((name for name in ("office", "order") if name in keys), None)
        if not office_name or "termstart" not in keys:
            continue
        term = {name: values_by_key.pop(key) for name, key in keys.items()}
        office = re.sub(r"^\d+(?:st|nd|rd|th) ", "", strip_markers(term.pop(office_name)))
        start, end = term.pop("termstart"), term.pop("termend", "")
        details = "".join(
            f", {format_label(keys[name])} {'; '.join(_split_items(value))}" for name, value in term.items()
        )
        period = f"{start} – {end}" if end else f"since {start}"
        passages += build_fields("", office, [f"{mark_link('', holder)} ({period}){details}"])
    return passages
