# yaml-language-server: $schema=schemas/params.json
# `regold validate params.yaml` checks this file. Put quotes around dates: DVC rejects unquoted ones.

# One line a benchmark. Its name is in lower case, without dots.
benchmarks:
  # CSV, TSV, JSON, JSONL, Parquet or xlsx files.
  files: &files
    sample: {source: data/sample/questions.csv, gold_date: "2017-06-01"}
  # Presets, and Hub datasets as OWNER/NAME.
  downloads: &downloads {}
    # nq: {source: nq}
  all: {<<: [*files, *downloads]}

# One line a date, oldest first. `after` is the date before, whose snapshot this one builds on.
dates:
  - {as_of: "2022-01-01", after: original}
  - {as_of: "2026-02-01", after: "2022-01-01"}

detect:
  all: false  # true looks every question up.
  # llm: MODEL

# Only the sources named here are asked. The keys are the options of `regold refresh`.
retrieve:
  corpus: data/sample/pages.jsonl  # As for --corpus. It may be an empty directory if another source is named.
  # wiki: https://en.wikipedia.org/w/api.php
  # wikidata: true
  # web: brave
  # llm: MODEL
  max_evidence_age: 365

compare:
  min_confidence: null  # Below this a gold is kept. null is the calibrated default.

# Request settings. A change here reruns no stage.
requests:
  contact: null  # Your e-mail address or URL, which Wikimedia requires. Or set REGOLD_CONTACT.
  # max_requests: 20000

# Score models on the last date: those named here, and every file of yours in data/predictions/BENCHMARK/.
evaluate:
  benchmarks: []
  models: {}
    # qwen: {model: qwen3, llm_url: "http://localhost:8000/v1"}

# Hub repositories to publish every snapshot to.
publish: []
  # - {repo: OWNER/REPO}
