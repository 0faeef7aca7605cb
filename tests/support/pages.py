"""Small corpora for tests."""

import json


def build_page(title, day, text, **fields):
    return {"title": title, "timestamp": day, "text": text, **fields}


def write_corpus(path, *pages):
    path.write_text("".join(json.dumps(each) + "\n" for each in pages), encoding="utf-8")
    return path
