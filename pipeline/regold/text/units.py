"""Units of measurement: each name's dimension, and its size in that dimension's base unit."""

import re
from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    size: float
    zero: float = 0.0
    """The value, in this unit, of the base unit's zero: 32 for Fahrenheit."""


_PREFIXES = {
    ("n", "nano"): 1e-9, ("μ", "micro"): 1e-6, ("m", "milli"): 1e-3, ("", ""): 1, ("k", "kilo"): 1e3,
    ("M", "mega"): 1e6, ("G", "giga"): 1e9, ("T", "tera"): 1e12, ("P", "peta"): 1e15,
}  # fmt: skip
_BINARY_PREFIXES = {
    ("Ki", "kibi"): 2**10, ("Mi", "mebi"): 2**20, ("Gi", "gibi"): 2**30, ("Ti", "tebi"): 2**40, ("Pi", "pebi"): 2**50,
}  # fmt: skip
# Each is a dimension, symbols, names, the size, and the prefixes that are in use.
_PREFIXED_UNITS = (
    ("length", "m", "metre|meter", 1, "nμmk"),
    ("mass", "g", "gram|gramme", 1e-3, "nμmk"),
    ("volume", "L", "litre|liter", 1, "μm"),
    ("time", "s", "second", 1, "nμm"),
    ("power", "W", "watt", 1, "mkMGT"),
    ("energy", "J", "joule", 1, "kMGTP"),
    ("energy", "Wh", "watt hour", 3600, "kMGT"),
    ("energy", "eV", "electronvolt|electron volt", 1.602176634e-19, "kMGT"),
    ("frequency", "Hz", "hertz", 1, "kMGT"),
    ("voltage", "V", "volt", 1, "mk"),
    ("current", "A", "amp|ampere", 1, "mk"),
    ("charge", "Ah", "amp hour|ampere hour", 1, "m"),
    ("force", "N", "newton", 1, "kM"),
    ("pressure", "Pa", "pascal", 1, "kMG"),
    ("data rate", "bps|bit/s|b/s", "bits per second", 0.125, "kMGT"),
    ("data rate", "B/s", "bytes per second", 1, "kMGT"),
    ("data", "bit|b", "bit", 0.125, "kMGT"),
    ("data", "B", "byte", 1, "kMGTP"),
)
# After a number, these are more often a label or a suffix than a unit: "4 A", "1990s", "5G".
_AMBIGUOUS_SYMBOLS = frozenset({"A", "B", "b", "J", "N", "a", "j", "n", "pa", "ah"})
_LENGTHS = {
    "mm|millimetre|millimeter": 1e-3, "cm|centimetre|centimeter": 0.01, "m|metre|meter": 1,
    "km|kilometre|kilometer": 1000, "inch|inches": 0.0254, "ft|foot|feet": 0.3048, "yd|yard": 0.9144,
    "mi|mile": 1609.344,
}  # fmt: skip
_AREAS = {
    "|".join(form.format(name) for name in names.split("|") for form in ("square {}", "sq {}", "{}2", "{}²", "{}^2")): (
        size**2
    )
    for names, size in _LENGTHS.items()
}
_SIZES: dict[str, dict[str, float]] = {
    "length": _LENGTHS | {"nautical mile|nmi": 1852, "light year": 9.4607e15, "au|astronomical unit": 1.495978707e11},
    "area": _AREAS | {"acre": 4046.856, "ha|hectare": 1e4},
    "mass": {"kilo": 1, "tonne|ton|metric ton": 1000, "lb|pound": 0.45359237, "oz|ounce": 0.02834952,
             "stone": 6.35029},
    "volume": {"gallon": 3.785412, "m3|m³|m^3|cubic metre|cubic meter": 1000, "cc|cm3|cm³": 1e-3},
    "speed": {"km/h|km/hr|kph|kmh|kilometres per hour|kilometers per hour|km per hour": 1,
              "mph|miles per hour|miles an hour": 1.609344, "knot": 1.852,
              "m/s|metres per second|meters per second": 3.6,
              "km/s|kilometres per second|kilometers per second": 3600, "miles per second": 5793.638},
    "time": {"sec": 1, "min|minute": 60, "h|hr|hour": 3600, "day": 86_400, "week": 604_800, "month": 2_629_800,
             "yr|year": 31_557_600, "decade": 315_576_000, "centuries": 3_155_760_000},
    "power": {"hp|horsepower": 745.7},
    "pressure": {"psi": 6894.757, "hpa|mbar|millibar": 100, "atm": 101_325},
    "percent": {"%|percent|per cent": 1, "bp|basis point": 0.01},
    "$": {"$|usd|dollar|us dollar": 1, "cent": 0.01},
    "£": {"£|gbp|pounds sterling": 1, "pence": 0.01},
    "€": {"€|eur|euro": 1},
    "¥": {"¥|yen": 1},
    "₹": {"₹|inr|rs|rupee": 1},
    "temperature": {"°c|° c|celsius|degrees celsius|degrees c|degrees centigrade": 1},
}  # fmt: skip
_UNIT_WORD = r"(?:° ?)?[^\W\d_]{1,20}(?:\^?[23²³]|/[a-zA-Z]{1,2})?(?!\w)"
_UNIT_WORDS = re.compile(rf"[\s-]?(?:(%)|({_UNIT_WORD})(?:[ -]({_UNIT_WORD})(?: ({_UNIT_WORD}))?)?)")


def _build_units() -> dict[str, Unit]:
    """Symbols are keyed in their own case, and in lowercase, where the later, larger unit wins: "mw" is megawatts."""
    symbols: dict[str, Unit] = {}
    names: dict[str, Unit] = {}
    for dimension, unit_symbols, unit_names, size, allowed in _PREFIXED_UNITS:
        prefixes = {key: factor for key, factor in _PREFIXES.items() if key[0] in allowed}
        for (short, long), factor in (prefixes | _BINARY_PREFIXES if dimension == "data" else prefixes).items():
            unit = Unit(dimension, size * factor)
            symbols |= {short + symbol: unit for symbol in unit_symbols.split("|")}
            names |= {long + name: unit for name in unit_names.split("|")}
    # "Mb" and "Gb" are as often a misspelling of bytes as they are bits.
    units = {symbol.lower(): unit for symbol, unit in symbols.items() if "B/s" not in symbol}
    units |= {symbol: unit for symbol, unit in symbols.items() if symbol[-1] != "b"} | names
    for dimension, sizes in _SIZES.items():
        units |= {name: Unit(dimension, size) for group, size in sizes.items() for name in group.split("|")}
    fahrenheit = Unit("temperature", 5 / 9, 32)
    units |= dict.fromkeys(("°f", "° f", "fahrenheit", "degrees fahrenheit", "degrees f"), fahrenheit)
    units["kelvin"] = Unit("temperature", 1, 273.15)
    return {name: unit for name, unit in units.items() if name not in _AMBIGUOUS_SYMBOLS}


UNITS = _build_units()


def match_unit(text: str, start: int) -> tuple[Unit | None, int]:
    """Return the longest unit name that begins at `start`, and its end offset; or `(None, start)`."""
    if not (match := _UNIT_WORDS.match(text, start)):
        return None, start
    if match[1]:
        return UNITS["%"], match.end()
    for group in range(match.lastindex or 2, 1, -1):
        name = text[match.start(2) : match.end(group)].replace("-", " ")
        lowered = name.lower()
        unit = UNITS.get(name) or UNITS.get(lowered) or (UNITS.get(lowered.removesuffix("s")) if name[2:] else None)
        is_suffix = match.start(2) == start and name in ("s", "S", "G")
        if unit and not is_suffix:
            return unit, match.end(group)
    return None, start
