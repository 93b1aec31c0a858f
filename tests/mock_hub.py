"""A stand-in for the Hugging Face Hub on loopback. "tiny/FAMILY" is a model, and "gated/FAMILY" a gated one."""

import hashlib
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .families import FAMILIES

COMMIT = "1" * 40


class MockHub(ThreadingHTTPServer):
    def __init__(self, folder_of):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder_of = folder_of
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.pause = 0  # seconds before the weights are sent

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        super().__exit__(*error)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        found = re.fullmatch(r"(?:/api/models)?/(tiny|gated)/(\w+)(?:/resolve/\w+/(.+))?", self.path.partition("?")[0])
        if not found or found[2] not in FAMILIES:
            return self.answer(404, b"", {"X-Error-Code": "RepoNotFound"})
        owner, family, file = found.groups()
        folder = self.server.folder_of(family)
        if file is None:
            names = [*(path.name for path in folder.iterdir()), "modeling_own.py", "pytorch_model.bin"]
            listing = {"id": f"{owner}/{family}", "sha": COMMIT, "siblings": [{"rfilename": name} for name in names]}
            return self.answer(200, json.dumps(listing).encode(), {})
        if owner == "gated":
            return self.answer(401, b"", {"X-Error-Code": "GatedRepo"})
        data = (folder / file).read_bytes()
        return self.answer(200, data, {"ETag": f'"{hashlib.sha1(data).hexdigest()}"', "X-Repo-Commit": COMMIT})

    do_HEAD = do_GET

    def answer(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            time.sleep(self.server.pause * self.path.endswith(".safetensors"))
            self.wfile.write(body)

    def log_message(self, *_):
        pass
