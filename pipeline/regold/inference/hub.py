"""Models on the Hugging Face Hub, and their converted copies in the model cache."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

lazy from huggingface_hub import snapshot_download

from regold.errors import RegoldError
from regold.inference.models import HubModel
from regold.network.hub_timeout import limit_hub_timeout
from regold.storage.built_directories import get_or_build_directory
from regold.storage.files import get_models_directory


def download_files(model: HubModel, *file_names: str) -> Path:
    limit_hub_timeout()
    try:
        return Path(snapshot_download(model.name, revision=model.revision, allow_patterns=list(file_names)))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise RegoldError(f"cannot download the model {model.name} from the Hugging Face Hub: {cause}") from error


def get_converted_model(model: HubModel, convert: Callable[[Path, Path], None], variant: str) -> Path:
    """The directory that `convert(source, target)` filled. Each CTranslate2 release converts its own copy."""
    name = f"{model.name.replace('/', '--')}-{model.revision[:12]}-{variant}-{version('ctranslate2')}"

    def build_model(target: Path) -> None:
        source = download_files(model, "config.json", "model.safetensors", "tokenizer.json")
        try:
            convert(source, target)
        except OSError:
            raise
        except Exception as error:  # safetensors and json each raise their own type.
            raise RegoldError(
                f"the download of {model.name} is corrupt ({error}); delete {source.parents[1]}"
            ) from error

    return get_or_build_directory(get_models_directory() / name, build_model, f"Preparing {model.name}")
