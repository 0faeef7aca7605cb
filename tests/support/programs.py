"""Real servers, started on loopback for as long as a block lasts."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
from ruamel.yaml import YAML

PROGRAMS = Path(os.environ.get("REGOLD_TEST_PROGRAMS") or Path.home() / ".cache/regold-tests")


def find_free_url():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"http://127.0.0.1:{probe.getsockname()[1]}"


@contextmanager
def run_server(command, health_url, **environment):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, env=os.environ | environment, start_new_session=True, **quiet)
    try:
        deadline = time.monotonic() + 120
        while not _is_up(health_url):
            assert process.poll() is None and time.monotonic() < deadline, f"{command} did not start"
            time.sleep(0.1)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _is_up(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(url, timeout=30).status_code == 200
    return False


@contextmanager
def run_llama_server():
    """Yields the address for `--llm-url`."""
    program, model = os.environ.get("REGOLD_TEST_LLAMA"), os.environ.get("REGOLD_TEST_GGUF")
    if not (program and model):
        pytest.skip("set REGOLD_TEST_LLAMA to llama-server and REGOLD_TEST_GGUF to a chat model")
    url = find_free_url()
    options = f"--host 127.0.0.1 --port {urlsplit(url).port} -c 8192 -np 2 -t 1 --offline".split()
    with run_server([program, "-m", model, *options], f"{url}/health"):
        yield f"{url}/v1"


@contextmanager
def run_searx(wiki_api, directory):
    """Debian's searx, the ancestor of SearXNG, with a wiki as its only engine. Yields the address for `--web-url`."""
    root = PROGRAMS / "searx"
    if not root.exists():
        pytest.skip("run tests/support/unpack-searx.sh")
    url, yaml = find_free_url(), YAML(typ="safe")
    settings = yaml.load(root / "usr/share/doc/searx/examples/settings.yml")
    del settings["checker"]
    settings["server"].update(port=urlsplit(url).port, secret_key="for-tests")
    settings["ui"].update({key: f"{root}{settings['ui'][key]}" for key in ("static_path", "templates_path")})
    search = "action=query&format=json&formatversion=2&generator=search&gsrwhat=text&gsrsearch={query}"
    settings["engines"] = [
        {
            "name": "wiki",
            "engine": "json_engine",
            "shortcut": "w",
            "categories": "general",
            "enable_http": True,
            "timeout": 30,
            "search_url": f"{wiki_api}?{search}&prop=info&inprop=url",
            "results_query": "query/pages",
            "url_query": "fullurl",
            "title_query": "title",
            "content_query": "title",
        }
    ]
    yaml.dump(settings, directory / "searx.yml")
    paths = {"PYTHONPATH": f"{root}/usr/lib/python3/dist-packages", "SEARX_SETTINGS_PATH": f"{directory}/searx.yml"}
    with run_server(["/usr/bin/python3", root / "usr/bin/searx-run"], f"{url}/config", **paths):
        yield url
