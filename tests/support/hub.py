"""A mock Hugging Face Hub on loopback, for the real clients."""

import base64
import hashlib
import json
import re
import threading
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import unquote, urlsplit

import datasets.config
import httpx2
import huggingface_hub
from huggingface_hub import constants
from huggingface_hub.utils import _http

TOKEN = "hf_mock"
_REPO = r"([^/]+/[^/]+)"


@dataclass
class Repo:
    private: bool
    commits: dict = field(default_factory=dict)
    """Each commit's files, oldest commit first."""
    tags: dict = field(default_factory=dict)

    @property
    def head(self):
        return list(self.commits)[-1]

    def create_commit(self, files):
        """A file of None is deleted."""
        tree = (self.commits[self.head] if self.commits else {}) | files
        sha = hashlib.sha1(f"{id(self)} {len(self.commits)}".encode()).hexdigest()
        self.commits[sha] = {path: content for path, content in tree.items() if content is not None}
        return sha

    def resolve_revision(self, revision):
        sha = self.head if revision == "main" else self.tags.get(revision, revision)
        if sha not in self.commits:
            raise HttpError(404, "RevisionNotFound")
        return sha

    def get_files(self, revision="main"):
        return self.commits[self.resolve_revision(revision)]


class HttpError(Exception):
    def __init__(self, status, code="Refused", **fields):
        self.response = status, {"X-Error-Code": code}, {"error": code, **fields}


class MockHub:
    """`before_request(method, path)` may raise `HttpError`."""

    def __init__(self):
        self.repos, self.blobs, self.requests = {}, {}, []
        self.before_request = lambda method, path: None
        self._lock = threading.Lock()
        self._httpd = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._httpd.hub = self
        self.url = f"http://127.0.0.1:{self._httpd.server_port}"
        threading.Thread(target=self._httpd.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._httpd.shutdown()
        self._httpd.server_close()

    def get_environment(self, home):
        """Environment variables that point a subprocess at this server."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(home),
            "HF_TOKEN": TOKEN,
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
        }

    def handle_request(self, method, path, body, authorised):
        self.requests.append((method, path))
        routes = [
            ("/api/repos/create", self._create_repo),
            ("/api/validate-yaml", lambda body: {}),
            (r"/blobs/(\w+)", self._put_blob),
            (rf"/api/datasets/{_REPO}/preupload/[^/]+", self._check_upload),
            (rf"/datasets/{_REPO}\.git/info/lfs/objects/batch", self._create_lfs_batch),
            (rf"/api/datasets/{_REPO}/commit/main", self._create_commit),
            (rf"/api/datasets/{_REPO}/tag/([^/]+)", self._create_tag),
            (rf"/api/datasets/{_REPO}/refs", self._list_refs),
            (rf"/api/datasets/{_REPO}(?:/revision/([^/]+))?", self._get_info),
            (rf"/api/datasets/{_REPO}/tree/([^/]+)/?(.*)", self._list_tree),
            (rf"/datasets/{_REPO}/resolve/([^/]+)/(.+)", self._get_file),
        ]
        try:
            self.before_request(method, path)
            for pattern, route in routes:
                if found := re.fullmatch(pattern, path):
                    parts = [unquote(part or "main") if part != "" else "" for part in found.groups()]
                    hidden = _REPO in pattern and (parts[0] not in self.repos or self.repos[parts[0]].private)
                    if (hidden or method == "POST") and not authorised:
                        raise HttpError(401, "RepoNotFound")
                    if _REPO in pattern and parts[0] not in self.repos:
                        raise HttpError(404, "RepoNotFound")
                    with self._lock:
                        response = route(body, *parts)
                    return response if isinstance(response, tuple) else (200, {}, response)
            raise HttpError(404, "NoSuchRoute")
        except HttpError as error:
            return error.response

    def _create_repo(self, body):
        request_body = json.loads(body)
        name = f"{request_body['organization']}/{request_body['name']}"
        if name in self.repos:
            raise HttpError(409, url=f"{self.url}/datasets/{name}")
        self.repos[name] = Repo(private=request_body.get("visibility") == "private")
        self.repos[name].create_commit({".gitattributes": b"*.parquet filter=lfs\n"})
        return {"url": f"{self.url}/datasets/{name}"}

    def _check_upload(self, body, name):
        present = self.repos[name].get_files()
        return {
            "files": [
                {"path": path, "uploadMode": "lfs" if path.endswith(".parquet") else "regular", "shouldIgnore": False}
                | ({"oid": _compute_oid(path, present[path])} if path in present else {})
                for path in (file["path"] for file in json.loads(body)["files"])
            ]
        }

    def _create_lfs_batch(self, body, name):
        objects = json.loads(body)["objects"]
        return {"objects": [o | {"actions": {"upload": {"href": f"{self.url}/blobs/{o['oid']}"}}} for o in objects]}

    def _put_blob(self, body, oid):
        assert hashlib.sha256(body).hexdigest() == oid
        self.blobs[oid] = body
        return {}

    def _create_commit(self, body, name):
        repo, files = self.repos[name], {}
        for line in map(json.loads, body.splitlines()):
            kind, value = line["key"], line["value"]
            if kind == "header" and value.get("parentCommit", repo.head) != repo.head:
                raise HttpError(412, "A commit has happened since")
            if kind == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif kind != "header":
                files[value["path"]] = self.blobs[value["oid"]] if kind == "lfsFile" else None
        sha = repo.create_commit(files)
        return {"commitUrl": f"{self.url}/datasets/{name}/commit/{sha}", "commitOid": sha}

    def _create_tag(self, body, name, revision):
        repo, tag = self.repos[name], json.loads(body)["tag"]
        if tag in repo.tags:
            raise HttpError(409, "Tag reference exists already")
        repo.tags[tag] = repo.resolve_revision(revision)
        return {}

    def _list_refs(self, body, name):
        def format_refs(kind, targets):
            return [{"name": ref, "ref": f"refs/{kind}/{ref}", "targetCommit": sha} for ref, sha in targets.items()]

        repo = self.repos[name]
        return {
            "branches": format_refs("heads", {"main": repo.head}),
            "converts": [],
            "tags": format_refs("tags", repo.tags),
        }

    def _get_info(self, body, name, revision):
        repo = self.repos[name]
        siblings = [{"rfilename": path} for path in repo.get_files(revision)]
        return {"id": name, "sha": repo.resolve_revision(revision), "private": repo.private, "siblings": siblings}

    def _list_tree(self, body, name, revision, directory):
        prefix, entries = f"{directory}/" if directory else "", {}
        for path, content in self.repos[name].get_files(revision).items():
            if path.startswith(prefix):
                child = prefix + path.removeprefix(prefix).partition("/")[0]
                kind = "file" if child == path else "directory"
                entries[child] = {"type": kind, "path": child, "size": len(content), "oid": _compute_oid(path, content)}
        if not entries:
            raise HttpError(404, "EntryNotFound")
        return list(entries.values())

    def _get_file(self, body, name, revision, path):
        repo = self.repos[name]
        if (content := repo.get_files(revision).get(path)) is None:
            raise HttpError(404, "EntryNotFound")
        return (
            200,
            {"X-Repo-Commit": repo.resolve_revision(revision), "ETag": f'"{_compute_oid(path, content)}"'},
            content,
        )


def _compute_oid(path, content):
    if path.endswith(".parquet"):
        return hashlib.sha256(content).hexdigest()
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def _handle_request(self):
        with suppress(ConnectionError):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            authorised = self.headers.get("Authorization") == f"Bearer {TOKEN}"
            status, headers, body = self.server.hub.handle_request(
                self.command, urlsplit(self.path).path, sent, authorised
            )
            if not isinstance(body, bytes):
                headers, body = headers | {"Content-Type": "application/json"}, json.dumps(body).encode()
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_HEAD = do_POST = do_PUT = _handle_request

    def log_message(self, *_):
        pass


@contextmanager
def run_mock_hub(home):
    """A hub, with this process's clients pointed at it. They read their settings on import, hence the patching."""
    hub = MockHub()

    def assert_loopback(request):
        assert str(request.url).startswith(f"{hub.url}/"), f"a request left the mock: {request.url}"

    def create_client():
        return httpx2.Client(
            event_hooks={"request": [assert_loopback, _http.hf_request_event_hook]}, follow_redirects=True
        )

    hub_settings = {
        "ENDPOINT": hub.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": hub.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(home / "hub"),
        "HF_TOKEN_PATH": str(home / "token"),
        "HF_HUB_DISABLE_XET": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
    }
    datasets_settings = {
        "HF_ENDPOINT": hub.url,
        "HF_DATASETS_CACHE": home / "datasets",
        "DOWNLOADED_DATASETS_PATH": home / "downloads",
        "HF_UPDATE_DOWNLOAD_COUNTS": False,
        "USE_PARQUET_EXPORT": False,
    }
    with ExitStack() as stack:
        stack.callback(hub.close)
        stack.enter_context(mock.patch.dict("os.environ", hub.get_environment(home)))
        stack.enter_context(mock.patch.multiple(constants, **hub_settings))
        stack.enter_context(mock.patch.multiple(datasets.config, **datasets_settings))
        huggingface_hub.set_client_factory(create_client)
        stack.callback(huggingface_hub.set_client_factory, _http.default_client_factory)
        yield hub
