# The stages for each benchmark and date in params.yaml. Edit that file, not this one.
stages:
  load:
    foreach: ${benchmarks.files}
    do:
      cmd: regold stage load "${key}" --out "data/work/${key}/benchmark.json"
        --metrics "data/results/${key}/original.json"
      deps:
        - ${item.source}
      params:
        - benchmarks.files.${key}
      outs:
        - data/work/${key}/benchmark.json
      metrics:
        - data/results/${key}/original.json

  # As load, for a benchmark with no file for DVC to watch.
  download:
    foreach: ${benchmarks.downloads}
    do:
      cmd: regold stage load "${key}" --out "data/work/${key}/benchmark.json"
        --metrics "data/results/${key}/original.json"
      params:
        - benchmarks.downloads.${key}
      outs:
        - data/work/${key}/benchmark.json
      metrics:
        - data/results/${key}/original.json

  detect:
    foreach: ${benchmarks.all}
    do:
      cmd: regold stage detect "data/work/${key}/benchmark.json" --out "data/work/${key}/detected.json"
      deps:
        - data/work/${key}/benchmark.json
      params:
        - detect
      outs:
        - data/work/${key}/detected.json

  retrieve:
    matrix: &each-benchmark-and-date
      name: ${benchmarks.all}
      date: ${dates}
    cmd: regold stage retrieve "data/work/${item.name}/benchmark.json" "data/work/${item.name}/detected.json"
      --as-of "${item.date.as_of}" --out "data/work/${item.name}/${item.date.as_of}/retrieved.json"
    deps:
      - data/work/${item.name}/benchmark.json
      - data/work/${item.name}/detected.json
      - ${retrieve.corpus}
    params:
      - retrieve
    outs:
      - data/work/${item.name}/${item.date.as_of}/retrieved.json

  compare:
    matrix: *each-benchmark-and-date
    cmd: regold stage compare "data/work/${item.name}/benchmark.json"
      "data/work/${item.name}/${item.date.as_of}/retrieved.json"
      --out "data/work/${item.name}/${item.date.as_of}/compared.json"
    deps:
      - data/work/${item.name}/benchmark.json
      - data/work/${item.name}/${item.date.as_of}/retrieved.json
    params:
      - compare
    outs:
      - data/work/${item.name}/${item.date.as_of}/compared.json

  # A date's results name its snapshot, so later stages depend on them.
  snapshot:
    matrix: *each-benchmark-and-date
    cmd: regold stage snapshot "data/work/${item.name}/benchmark.json"
      "data/work/${item.name}/${item.date.as_of}/compared.json"
      --after "data/results/${item.name}/${item.date.after}.json" --store data/snapshots
      --metrics "data/results/${item.name}/${item.date.as_of}.json"
    deps:
      - data/work/${item.name}/benchmark.json
      - data/work/${item.name}/${item.date.as_of}/compared.json
      - data/results/${item.name}/${item.date.after}.json
      - data/reviews
    outs:
      # DVC would otherwise delete the date's earlier builds before it runs the stage.
      - data/snapshots/${item.name}/${item.date.as_of}:
          persist: true
    metrics:
      - data/results/${item.name}/${item.date.as_of}.json

  predict:
    matrix:
      name: ${evaluate.benchmarks}
      model: ${evaluate.models}
    cmd: regold stage predict "data/results/${item.name}/${dates[-1].as_of}.json" "${item.model}"
      --store data/snapshots --out "data/predictions/${item.name}/asked/${item.model}.jsonl"
    deps:
      - data/results/${item.name}/${dates[-1].as_of}.json
    params:
      - evaluate.models.${item.model}
    outs:
      - data/predictions/${item.name}/asked/${item.model}.jsonl

  evaluate:
    foreach: ${evaluate.benchmarks}
    do:
      cmd: regold stage evaluate "data/results/${item}/${dates[-1].as_of}.json" "data/predictions/${item}"
        --store data/snapshots --out "data/results/${item}/evaluation.json"
        --metrics "data/results/${item}/scores.json" --plot "data/plots/scores/${item}.json"
      deps:
        - data/results/${item}/${dates[-1].as_of}.json
        - data/predictions/${item}
      params:
        - evaluate.models
      outs:
        - data/results/${item}/evaluation.json
      metrics:
        - data/results/${item}/scores.json
      plots:
        - data/plots/scores/${item}.json:
            template: bar_horizontal_sorted
            title: Evaluation Misleading Rate, among resolved rows
            x: emr
            y: model

  report:
    cmd: regold stage report data/results --usage data/usage.csv --store data/snapshots
      --plots data/plots/drift --out data/report.html
    deps:
      - data/results
      - data/usage.csv
    params:
      - benchmarks.all
      - dates
      - evaluate.benchmarks
    outs:
      - data/report.html
    plots:
      - data/plots/drift:
          title: Dataset Drift Score, among rows resolved at every date
          x: year
          y: dds

  publish:
    matrix:
      <<: *each-benchmark-and-date
      to: ${publish}
    cmd: regold stage publish "data/results/${item.name}/${item.date.as_of}.json" --repo "${item.to.repo}"
      --store data/snapshots
    deps:
      - data/results/${item.name}/${item.date.as_of}.json
    params:
      - publish
