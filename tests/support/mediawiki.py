"""A real MediaWiki on loopback. `.ci/setup-mediawiki.sh` unpacks it."""

import os
import subprocess
from contextlib import contextmanager
from itertools import groupby
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener
from xml.sax.saxutils import escape

import pytest

from support.programs import PROGRAMS, find_free_url, run_server
from support.server import Reply, Server

_ROOT = PROGRAMS / "mediawiki"
_CODE = _ROOT / "usr/share/mediawiki"
_PHP = [_ROOT / "usr/bin/php8.2", "-c", _ROOT / "php.ini", "-d", "memory_limit=1G"]
_SETTINGS = """
$wgServer = getenv('WIKI_SERVER') ?: $wgServer;
$wgJobRunRate = 0;
"""


class MediaWiki:
    """Its database is in `directory`, and is kept if it is already there."""

    def __init__(self, directory):
        if not (_ROOT / "php.ini").exists():
            (pytest.fail if os.environ.get("CI") else pytest.skip)("run .ci/setup-mediawiki.sh first")
        self._directory, self._settings = directory, directory / "LocalSettings.php"
        if not self._settings.exists():
            directory.mkdir(parents=True, exist_ok=True)
            location_options = [
                "--dbpath",
                directory,
                "--confpath",
                directory,
                "--server",
                "http://127.0.0.1",
                "--scriptpath",
                "",
            ]
            self._run_script(
                "install", "--dbtype", "sqlite", *location_options, "--pass", "only-for-tests", "Test", "Admin"
            )
            self._settings.write_text(self._settings.read_text() + _SETTINGS)

    def import_revisions(self, revisions):
        """Triples of title, timestamp and wikitext."""
        dump = self._directory / "dump.xml"
        with dump.open("w", encoding="utf-8") as out:
            out.write('<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">')
            for title, history in groupby(sorted(revisions), key=lambda revision: revision[0]):
                out.write(f"<page><title>{escape(title)}</title>")
                for _, timestamp, text in history:
                    out.write(f"<revision><timestamp>{timestamp}</timestamp><contributor><ip>127.0.0.1</ip>")
                    out.write(f"</contributor><text>{escape(text)}</text></revision>")
                out.write("</page>")
            out.write("</mediawiki>")
        self._run_script("importDump", "--no-updates", dump)  # Updates would render every revision.
        self._run_script("rebuildtextindex")
        dump.unlink()

    def run_sql(self, statement):
        self._run_script("sql", "--query", statement)

    @contextmanager
    def serve_api(self):
        """Yields the address of api.php."""
        url = find_free_url()
        environment = {"MW_CONFIG_FILE": str(self._settings), "WIKI_SERVER": url, "PHP_CLI_SERVER_WORKERS": "2"}
        with run_server([*_PHP, "-S", urlsplit(url).netloc, "-t", _CODE], f"{url}/api.php?format=none", **environment):
            yield f"{url}/api.php"

    def _run_script(self, script, *arguments):
        settings = {"MW_CONFIG_FILE": str(self._settings)} if self._settings.exists() else {}
        command = [*_PHP, _CODE / f"maintenance/{script}.php", *arguments]
        result = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr


def start_proxy(api, replies=None):
    """A proxy that can count requests and inject faults. `replies` caches the responses for replay."""
    opener = build_opener(ProxyHandler({}))
    replies = {} if replies is None else replies

    def forward_request(request):
        if request.target not in replies:
            try:
                response = opener.open(api.removesuffix("/api.php") + request.target)
            except HTTPError as error:
                response = error
            with response:
                forwarded = {name: response.headers[name] for name in ("Content-Type", "Retry-After")}
                headers = {name: value for name, value in forwarded.items() if value}
                replies[request.target] = Reply(response.read(), response.status, headers)
        return replies[request.target]

    return Server(forward_request, path="/api.php")
