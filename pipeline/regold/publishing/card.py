"""The dataset card. Each benchmark has a delimited section; all other text and metadata are preserved."""

import re
from difflib import SequenceMatcher
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from regold.comparison.markdown import escape_markdown
from regold.metrics import UNRESOLVED, format_headline
from regold.publishing.card_metadata import update_metadata
from regold.snapshots.hub import Release, ReleaseIndex
from regold.snapshots.names import parse_ref

_METADATA = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.S | re.M)


def split_card(card: str) -> tuple[str, str]:
    """Return the YAML metadata and the Markdown text of `card`."""
    card = card.removeprefix("\ufeff").replace("\r\n", "\n")
    match = _METADATA.match(card)
    return (match[1], card[match.end() :]) if match else ("", card)


def update_card(card: str, repo: str, index: ReleaseIndex, shown: Release) -> tuple[str, list[str]]:
    """Return `card` with the benchmark's config set to `shown`, and the generated lines of its section."""
    name = parse_ref(shown.id).name
    metadata, text = split_card(card)
    if not text.strip():
        text = f"\n# {escape_markdown(repo)}\n\nQuestion-answering benchmarks with their answers brought up to date.\n"
    lines = _render_section(repo, index, shown).splitlines()
    start, end = f"<!-- regold: {name} -->", f"<!-- regold: end of {name} -->"
    before, _, rest = text.partition(start)
    section, _, after = rest.partition(end)
    user_text = _extract_user_lines(index.card_lines, section.split("\n"))
    parts = [before.rstrip("\n"), start, "\n".join(lines), end, user_text, after.strip("\n")]
    metadata = update_metadata(metadata, repo, shown, is_managed=bool(index.card_lines))
    return f"---\n{metadata}---\n" + "\n\n".join(filter(None, parts)) + "\n", lines


def _extract_user_lines(written: list[str], present: list[str]) -> str:
    """Return the lines of `present` that a user added to the generated lines `written`."""
    matcher = SequenceMatcher(None, [line.strip() for line in written], [line.strip() for line in present], False)
    blocks = (present[start:end] for change, _, _, start, end in matcher.get_opcodes() if change != "equal")
    return "\n\n".join(text.strip("\n") for block in blocks if (text := "\n".join(block)).strip())


def _render_section(repo: str, index: ReleaseIndex, shown: Release) -> str:
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["text"] = lambda text: escape_markdown(text, 2000)
    template = environment.from_string(files(__package__).joinpath("card.md.jinja").read_text(encoding="utf-8"))
    return template.render(
        repo=repo,
        ref=parse_ref(shown.id),
        shown=shown,
        headline=format_headline(shown.counts),
        releases=index.sort_by_date()[::-1],
        count_unresolved=lambda release: sum(release.counts[status] for status in UNRESOLVED),
    )
