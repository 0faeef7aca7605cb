"""Convert the LaTeX in a short answer to plain text."""

import re

_MAX_NESTING_DEPTH = 4
_INLINE_MATH = re.compile(r"(?<![\\\w])\$\$?(?=\S)([^$\n]{1,300})(?<=[^\s\\])\$\$?(?![\w$])|\$\$([^$]{1,300})\$\$")
_WRAPPER = re.compile(
    r"\\(?:text(?:bf|it|rm|sf|tt|normal)?|math(?:rm|bf|it|sf|tt)|boxed|fbox|mbox|emph|operatorname|boldsymbol"
    r"|underline|num) ?\{([^{}]*+)\}"
)
_FRACTION = re.compile(r"(\d ?)?\\[dtc]?frac ?(?:\{([^{}]*+)\}|(\d)) ?(?:\{([^{}]*+)\}|(\d))")
_SCRIPT = re.compile(r"([_^])\{([^{}]*+)\}")
_BRACED_SEPARATOR = re.compile(r"\{([,.:'])\}")
_SQUARE_ROOT = re.compile(r"\\sqrt ?\{([^{}]*+)\}")
_DEGREES = re.compile(r"\^ ?(?:\\circ\b|\{\\circ\}) ?")
_COMMAND = re.compile(r"\\([A-Za-z]+|[^A-Za-z\d])")
_REPLACEMENTS = {
    "times": "×", "cdot": "×", "pm": "±", "approx": " about ", "sim": " about ", "degree": "°", "mu": "μ", "pi": "π",
    "quad": " ", "qquad": " ", "left": "", "right": "", "displaystyle": "", "%": "%", "$": "$", "&": "&", "#": "#",
    "_": "_", ",": " ", ";": " ", ":": " ", " ": " ", "!": "", "(": "", ")": "", "[": "", "]": "",
}  # fmt: skip


def strip_latex(text: str) -> str:
    r"""`$12{,}400\,\text{km}$` becomes `12,400 km`. Unknown commands and currency signs are preserved."""
    if text.count("$") > 1:
        text = _INLINE_MATH.sub(lambda match: match[1] or match[2], text)
    if "\\" not in text and "{" not in text:
        return text
    text = _BRACED_SEPARATOR.sub(r"\1", _DEGREES.sub("°", text))
    for _ in range(_MAX_NESTING_DEPTH):
        if "{" not in text and "frac" not in text:
            break
        text = _SCRIPT.sub(lambda match: match[2] if match[1] == "_" else f"^{match[2]}", _WRAPPER.sub(r"\1", text))
        text = _FRACTION.sub(_format_fraction, _SQUARE_ROOT.sub(r"sqrt \1", text))
    text = _COMMAND.sub(lambda match: _REPLACEMENTS.get(match[1], match[0]), text)
    return re.sub(r"(?<=\S)(?:~| {2,}+)(?=\S)", " ", text)


def _format_fraction(match: re.Match[str]) -> str:
    whole = f"{match[1].strip()} " if match[1] else ""
    return f"{whole}{(match[2] or match[3] or '').strip()}/{(match[4] or match[5] or '').strip()}"
