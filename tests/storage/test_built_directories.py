import pytest

from regold.storage.built_directories import get_or_build_directory


def build_model(directory):
    (directory / "model.bin").write_bytes(b"weights")
    (directory / "tokenizer.json").write_text("{}")


def raise_error(directory):
    (directory / "model.bin").write_bytes(b"wei")
    raise OSError("interrupted")


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_an_intact_directory_is_not_built_again(tmp_path):
    directory = get_or_build_directory(tmp_path / "model", build_model, "Preparing")
    assert get_or_build_directory(directory, raise_error, "Preparing") == directory


@pytest.mark.parametrize(
    "corrupt",
    [
        pytest.param(lambda directory: (directory / "model.bin").write_bytes(b"weig"), id="truncated file"),
        pytest.param(lambda directory: (directory / "model.bin").write_bytes(b"weighTs"), id="changed byte"),
        pytest.param(lambda directory: (directory / "tokenizer.json").unlink(), id="missing file"),
        pytest.param(lambda directory: next(directory.glob("*.checksum")).unlink(), id="no checksum"),
    ],
)
def test_a_corrupt_directory_is_rebuilt(tmp_path, corrupt, capsys):
    directory = get_or_build_directory(tmp_path / "model", build_model, "Preparing")
    expected = read_files(directory)
    corrupt(directory)
    assert read_files(get_or_build_directory(directory, build_model, "Preparing")) == expected
    assert "is corrupt" in capsys.readouterr().err


def test_an_interrupted_build_is_never_used(tmp_path):
    with pytest.raises(OSError, match="interrupted"):
        get_or_build_directory(tmp_path / "model", raise_error, "Preparing")
    assert not (tmp_path / "model").exists()
    assert read_files(get_or_build_directory(tmp_path / "model", build_model, "Preparing"))["model.bin"] == b"weights"
