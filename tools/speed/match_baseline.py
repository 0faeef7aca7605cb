"""Time a BERT-base judge under transformers. It runs in .venv-train: pairs on stdin, milliseconds a pair on stdout."""

import json
import os
import sys
import time
from itertools import batched

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

BERT = "google-bert/bert-base-uncased"
BATCH_SIZE = 16


@torch.inference_mode()
def main() -> None:
    """The head is untrained, which takes the same time. It reads only the first gold, where BEM reads each."""
    torch.set_num_threads(os.process_cpu_count() or 1)
    tokenizer, model = AutoTokenizer.from_pretrained(BERT), AutoModelForSequenceClassification.from_pretrained(BERT)
    texts = [(answer, f"{golds[0]} [SEP] {question}") for question, golds, answer in json.load(sys.stdin)]
    texts.sort(key=lambda text: len(text[0]))
    model(**tokenizer(texts[:1], return_tensors="pt"))
    start = time.perf_counter()
    for batch in batched(texts, BATCH_SIZE, strict=False):
        model(**tokenizer(list(batch), padding=True, truncation=True, return_tensors="pt"))
    print(1000 * (time.perf_counter() - start) / len(texts))


if __name__ == "__main__":
    main()
