"""The real client, against a small stand-in for the hub."""

import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

from pretok_bench.errors import ModelError
from pretok_bench.models import load_model

FOUND = {"ETag": '"1"', "X-Repo-Commit": "a" * 40}
ANSWERS = {
    "/a/b/resolve/refs%2Fpr%2F1/tokenizer.json": (200, FOUND, b'{"type": "WhitespaceSplit"}'),
    "/a/b/resolve/v9/tokenizer.json": (404, {"X-Error-Code": "RevisionNotFound"}, b""),
    "/a/mistral/resolve/main/tekken.json": (200, FOUND, b'{"config": {"pattern": "a+"}}'),
    "/a/token/resolve/main/tokenizer.json": (403, {"X-Error-Message": "Enable gated repositories"}, b""),
    "/a/mirror/resolve/main/tokenizer.json": (403, {}, b"This mirror has\nonly some models"),
    "/a/gated/resolve/main/tokenizer.json": (
        403,
        {"X-Error-Code": "GatedRepo", "X-Error-Message": "Your request awaits review"},
        b"",
    ),
}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        status, headers, body = ANSWERS.get(self.path, (404, {"X-Error-Code": "EntryNotFound"}, b""))
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        options = {
            "endpoint": f"http://127.0.0.1:{server.server_port}",
            "cache_dir": tmp_path,
            "token": False,
        }
        monkeypatch.setattr(
            huggingface_hub, "hf_hub_download", partial(huggingface_hub.hf_hub_download, **options)
        )
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        yield
        server.shutdown()


@pytest.mark.parametrize(("spec", "regex"), [("a/b@refs/pr/1", r"\s+"), ("a/mistral", "a+")])
def test_a_revision_and_a_model_with_only_a_tekken_json(spec, regex):
    model = load_model(spec)
    assert (model.name, model.stages[0].regex) == (spec, regex)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("a/b", "it has no tokenizer.json or tekken.json"),
        ("a/b@v9", "it has no revision 'v9'"),
        ("a/token", r"\(403\): Enable gated repositories$"),
        ("a/mirror", r"\(403\): This mirror has only some models$"),
        ("a/gated", "HF_TOKEN.*Your request awaits review$"),
    ],
)
def test_a_refusal_is_passed_on(spec, message):
    with pytest.raises(ModelError, match=message):
        load_model(spec)
