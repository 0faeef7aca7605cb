"""Wikitext, HTML, Markdown and other formats, parsed into structured passages."""
