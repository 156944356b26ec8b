"""A local stand-in for the part of MediaWiki's API that the import of Commons uses."""

import io
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

from support.photo_sets import drawing

PAGE = 2  # entries in one answer


class Wiki(HTTPServer):
    """`tree` has each category's members. A name with a dot is a file's."""

    def __init__(self, tree):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.tree, self.address = tree, f"http://127.0.0.1:{self.server_port}"
        self.api = f"{self.address}/w/api.php"
        self.files = list(dict.fromkeys(name for members in tree.values() for name in members if "." in name))
        self.asked = []  # paths, parameters and user agents
        self.next_answers = []  # (status, headers, body), sent before any true answer
        self.answers = {}  # the same, by path
        self.urls = {}  # by file, where it is said to be

    @property
    def downloads(self):
        return [path for path, _, _ in self.asked if path.startswith("/thumb/")]

    def answer(self, path, query):
        if path.startswith("/thumb/"):
            drawing(size=(96 + int(path.removeprefix("/thumb/")), 96)).save(file := io.BytesIO(), "JPEG")
            return file.getvalue()
        if "list" in query:
            names = sorted(self.tree.get(query["cmtitle"].removeprefix("Category:"), []), key=lambda name: "." in name)
            key, start = "cmcontinue", int(query.get("cmcontinue", 0))
            part = {"categorymembers": list(map(self._member, names[start : start + PAGE]))}
        else:
            names, key, start = query["pageids"].split("|"), "iicontinue", int(query.get("iicontinue", 0))
            due = names[start : start + PAGE]
            part = {"pages": [{"pageid": int(id)} | (self._info(int(id)) if id in due else {}) for id in names]}
        onward = {"continue": {key: str(start + PAGE), "continue": "-||"}} if start + PAGE < len(names) else {}
        return json.dumps({"query": part} | onward).encode()

    def _member(self, name):
        if "." in name:
            return {"pageid": self.files.index(name) + 1, "ns": 6, "title": f"File:{name}"}
        return {"pageid": 0, "ns": 14, "title": f"Category:{name}"}

    def _info(self, id):
        name = self.files[id - 1]
        texts = {"ImageDescription": f"<p>The <b>view</b> &amp; more:</p>{name}", "LicenseShortName": "CC BY 4.0"}
        texts["Artist"] = '<style>a {color: red}</style><a href="/wiki/User:Example">Example</a>'
        info = {"thumburl": self.urls.get(name, f"{self.address}/thumb/{id}")}
        info |= {"descriptionurl": f"{self.address}/wiki/File:{name}"}
        return {"imageinfo": [info | {"extmetadata": {key: {"value": text} for key, text in texts.items()}}]}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        wiki, url = self.server, urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        wiki.asked.append((url.path, query, self.headers["User-Agent"]))
        special = wiki.next_answers.pop(0) if wiki.next_answers else wiki.answers.get(url.path)
        status, headers, body = special or (200, {}, wiki.answer(url.path, query))
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(tree):
    with Wiki(tree) as wiki:
        thread = threading.Thread(target=wiki.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield wiki
        finally:
            wiki.shutdown()
            thread.join()
