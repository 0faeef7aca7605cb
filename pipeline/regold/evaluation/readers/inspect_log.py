"""Inspect's logs: one JSON object, or an `.eval` archive with a file for each sample."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from compression.zstd import ZstdError
from pathlib import Path
from typing import Any

import jiter

from regold.console import print_notice
from regold.errors import InputError
from regold.evaluation.prediction import TOKEN_LIMIT_REASONS, Prediction
from regold.evaluation.prompts import get_content_text, get_last_user_turn

MAX_SAMPLE_BYTES = 64 << 20
MAX_LOG_BYTES = 8 << 30


def is_inspect_log(document: dict[str, Any]) -> bool:
    return isinstance(document.get("eval"), dict) and "model" in document["eval"]


def read_inspect_json(path: Path, log: dict[str, Any]) -> Iterator[Prediction]:
    return _read_samples(path, log["eval"]["model"], log.get("samples") or [])


def read_inspect_archive(path: Path) -> Iterator[Prediction]:
    try:
        with zipfile.ZipFile(path) as archive:
            # A retried sample is appended under the same name, and the later entry counts.
            entries = {entry.filename: entry for entry in archive.infolist()}
            if sum(entry.file_size for entry in entries.values()) > MAX_LOG_BYTES:
                raise InputError(f"{path} unpacks to more than {MAX_LOG_BYTES >> 30} GB: log fewer samples in a run")

            def load_entry(name: str) -> Any:
                if entries[name].file_size > MAX_SAMPLE_BYTES:
                    raise InputError(f"{path}: {name} is over {MAX_SAMPLE_BYTES >> 20} MB, too large for an answer")
                with archive.open(name) as member:
                    return jiter.from_json(member.read(MAX_SAMPLE_BYTES))

            # A run that was cut short has no header yet.
            header = load_entry("header.json" if "header.json" in entries else "_journal/start.json")
            samples = (load_entry(name) for name in entries if name.startswith("samples/") and name.endswith(".json"))
            yield from _read_samples(path, header["eval"]["model"], samples)
    except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError) as error:
        raise InputError(f"{path} is damaged, or is not an Inspect log: {error}") from error


def _read_samples(path: Path, model: str, samples: Iterable[dict[str, Any]]) -> Iterator[Prediction]:
    later_epochs = 0
    for sample in samples:
        if sample.get("epoch", 1) != 1:
            later_epochs += 1
            continue
        output = sample.get("output") or {}
        reply = None
        if not sample.get("error") and (output.get("completion") or output.get("choices")):
            reply = output.get("completion") or get_content_text(output["choices"][0]["message"]["content"])
            reply = _resolve_attachment(reply, sample)
        prompt = _resolve_attachment(get_last_user_turn(sample["input"]), sample)
        stop_reason = (output.get("choices") or [{}])[0].get("stop_reason")
        options = [str(choice) for choice in sample.get("choices") or ()]
        yield Prediction(
            f"{path}, sample {sample['id']}",
            model,
            reply,
            str(sample["id"]),
            prompt=prompt,
            options=options,
            hit_token_limit=stop_reason in TOKEN_LIMIT_REASONS,
        )
    if later_epochs:
        print_notice(f"{path}: scoring the first epoch, and leaving out {later_epochs} later samples")


def _resolve_attachment(text: str, sample: dict[str, Any]) -> str:
    """Long texts are stored once, and referred to by their hash."""
    key = text.removeprefix("attachment://")
    return text if key == text else str(sample["attachments"][key])
