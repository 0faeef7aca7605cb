"""Terminal output that does not interpret markup or control codes in untrusted text."""

from rich.console import Console


def create_result_console(piped_width: int = 120) -> Console:
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = piped_width
    return console


def format_printable(text: str, max_length: int = 100) -> str:
    """Truncate `text` to one line of `max_length` characters, replacing control characters with spaces."""
    line = "".join(character if character.isprintable() else " " for character in text[: max_length + 1])
    return line if len(line) <= max_length else f"{line[: max_length - 1]}…"
