"""`drift-wiki` through a real MediaWiki that holds the corpus's pages, against the same run on the corpus.

Needs `.ci/setup-mediawiki.sh`. The import is kept in the cache directory. Unlike Wikipedia, this wiki lists hits
unranked and has few redirects.
"""

import sys
from pathlib import Path

from regold.settings import RetrievalSettings
from regold.sources.corpus.files import read_pages
from regold.storage.files import get_cache_directory
from regold.workflow.retrieve import retrieve_evidence
from tools.accuracy.drift import format_scores
from tools.accuracy.drift_cases import WIKI, load_cases

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from support.mediawiki import MediaWiki


def import_wiki(data: Path) -> MediaWiki:
    directory = get_cache_directory() / "drift-wiki"
    wiki = MediaWiki(directory)
    if not (directory / "imported").exists():
        pages = read_pages(WIKI.get_corpus_paths(data))
        wiki.import_revisions((page.title, f"{page.timestamp:%FT%TZ}", page.text) for page in pages)
        (directory / "imported").touch()
    return wiki


def run(data: Path) -> list[tuple[str, str, str]]:
    cases = [case for case in load_cases(data)["calibration"] if case.origin == "drift-wiki"]
    questions = [case.question for case in cases]
    with import_wiki(data).serve_api() as api:
        live = retrieve_evidence(questions, RetrievalSettings(as_of=WIKI.as_of, wiki=api, concurrency=2))
    local = retrieve_evidence(questions, RetrievalSettings(as_of=WIKI.as_of, corpus=WIKI.get_corpus_paths(data)))
    live_scores, local_scores = (format_scores(list(zip(cases, each.results, strict=True))) for each in (live, local))
    return [
        ("drift-wiki through --wiki", live_scores, f"--corpus: {local_scores}"),
        ("drift-wiki through --wiki: requests a question", f"{live.usage['requests'] / len(cases):.1f}", "--corpus: 0"),
    ]
