"""A server that takes WriteRaw requests, and refuses what Parca's pkg/normalizer refuses."""

import base64
import gzip
import json
import re
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


def varints(data):
    value = shift = 0
    for byte in data:
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield value
            value = shift = 0


def fields(data):
    """A protobuf message's values, by field number."""
    found = defaultdict(list)
    stream = iter(data)
    numbers = varints(stream)
    for key in numbers:
        value = next(numbers)
        assert key & 7 in (0, 2)
        found[key >> 3].append(bytes(next(stream) for _ in range(value)) if key & 7 else value)
    return found


def validate(profile):
    strings = profile[6]
    assert strings[0] == b"", "the first string is not empty"
    types, samples, mappings, locations, functions = (
        [fields(item) for item in profile[number]] for number in range(1, 6)
    )

    def names_strings(messages, *numbers):
        assert all(i < len(strings) for one in messages for n in numbers for i in one[n])

    for table in (mappings, locations, functions):
        assert [item[1] for item in table] == [[i + 1] for i in range(len(table))], "ids"
    names_strings(mappings, 5, 6)
    names_strings(functions, 2, 3, 4)
    names_strings([*types, *map(fields, profile[11])], 1, 2)
    for location in locations:
        assert location[2][0] <= len(mappings)
        assert all(fields(line)[1][0] <= len(functions) for line in location[4])
    for sample in samples:
        assert len(list(varints(sample[2][0]))) == len(types), "one value for each type"
        assert all(0 < i <= len(locations) for i in varints(sample[1][0]))
        labels = [fields(label) for label in sample[3]]
        assert all(label[1][0] != 0 for label in labels)
        names_strings(labels, 1, 2)


def normalize(request):
    """Each series' labels and profile."""
    for series in request["series"]:
        labels = {label["name"]: label["value"] for label in series["labels"]["labels"]}
        assert len(labels) == len(series["labels"]["labels"]), "duplicate label name"
        assert all(re.fullmatch(r"[a-zA-Z_]\w*", name, re.ASCII) for name in labels), "label name"
        assert labels.get("__name__"), "missing __name__ label"
        for sample in series["samples"]:
            raw = base64.b64decode(sample["rawProfile"], validate=True)
            profile = fields(gzip.decompress(raw) if raw.startswith(b"\x1f\x8b") else raw)
            validate(profile)
            yield labels, profile


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.tokens.append(self.headers["Authorization"])
        if self.server.refusals:
            return self.answer(self.server.refusals.pop(0), '{"message": "not now"}')
        if self.path != "/api/profiles/writeraw":
            return self.answer(200, "<!doctype html>")
        try:
            self.server.stored.extend(normalize(json.loads(body)))
        except AssertionError as error:
            return self.answer(400, json.dumps({"code": 3, "message": str(error)}))
        return self.answer(200, "{}")

    def answer(self, status, text):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())


class Parca(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.refusals, self.tokens, self.stored = [], [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


@pytest.fixture
def parca():
    with Parca() as server:
        yield server
        server.shutdown()
