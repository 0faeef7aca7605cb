"""The local models: each is a Hub model at a pinned revision, most with a low-rank adapter from the package."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parents[1]


@dataclass(frozen=True)
class HubModel:
    name: str
    revision: str


@dataclass(frozen=True)
class TunedModel:
    base: HubModel
    adapter_path: Path | None = None

    @cached_property
    def adapter_id(self) -> str:
        """Changes with the weights."""
        weights = self.adapter_path.read_bytes() if self.adapter_path else self.base.revision.encode()
        return hashlib.sha256(weights).hexdigest()[:12]


_E5 = HubModel("intfloat/e5-base-v2", "f52bf8ec8c7124536f0efb74aca902b2995e5bcd")
_ROBERTA = HubModel("deepset/tinyroberta-squad2", "12b287c9df677e28b07f0a023850dba68c997dbf")
_MINILM = HubModel("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a")
SEQ2SEQ_MODEL = HubModel("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2")

DETECTOR = TunedModel(_E5, _PACKAGE_DIRECTORY / "detection/detector.safetensors")
RERANKER = TunedModel(_MINILM)
READER = TunedModel(_ROBERTA, _PACKAGE_DIRECTORY / "verifiers/reader.safetensors")
