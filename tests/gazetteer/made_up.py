"""Made-up gazetteer files and Nominatim records, set in and around Rockport, Texas."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import osmium
from django.core.files.uploadedfile import SimpleUploadedFile
from osmium.osm.mutable import Node, Relation, Way

from tests.team import run_jobs


def record(number=1, name="Heron Shelter", **fields):
    address = {"amenity": name, "town": "Rockport", "state": "Texas", "ISO3166-2-lvl4": "US-TX", "country_code": "us"}
    return {
        "place_id": 7, "osm_type": "node", "osm_id": number, "lat": "28.03", "lon": "-97.05", "category": "amenity",
        "type": "shelter", "place_rank": 30, "name": name, "display_name": f"{name}, Rockport", "address": address,
        "extratags": None, "namedetails": None, "boundingbox": ["28.02", "28.04", "-97.06", "-97.04"], **fields,
    }  # fmt: skip


def dump_line(number, name, code="S.SCH", others="", lat=28.03, lon=-97.05):
    kind, code = code.split(".")
    fields = [number, name, name, others, lat, lon, kind, code, "US", "", "TX", "007", "", "", 0, "", 2, "UTC", "2020"]
    return "\t".join(map(str, fields)) + "\n"


def extract(path):
    """Two towns side by side, each with a Heron Street. Eggville's is in two pieces."""
    corners = {1: (0, 0), 2: (2, 0), 3: (2, 2), 4: (0, 2), 5: (4, 0), 6: (4, 2)}
    on_streets = {7: (0.2, 1), 8: (1, 1), 9: (1.8, 1), 10: (2.5, 1), 11: (3.5, 1), 12: (1, 1.5), 13: (0.5, 0.5)}
    tags = {
        12: {"amenity": "shelter", "name": "مأوى البلشون", "name:en": "Heron Shelter", "addr:street": "Heron Street"},
        13: {"place": "town", "name": "Eggville", "population": "1200"},
    }
    town = {"type": "boundary", "boundary": "administrative", "admin_level": "8"}
    with osmium.SimpleWriter(str(path)) as writer:
        for number, (x, y) in (corners | on_streets).items():
            writer.add_node(Node(id=number, location=(-97.1 + x / 100, 28 + y / 100), tags=tags.get(number, {})))
        writer.add_way(Way(id=1, nodes=[1, 2, 3, 4, 1]))
        writer.add_way(Way(id=2, nodes=[2, 5, 6, 3, 2], tags=town | {"name": "Nestville"}))
        for number, nodes in {3: [7, 8], 4: [8, 9], 5: [10, 11, 999]}.items():
            writer.add_way(Way(id=number, nodes=nodes, tags={"highway": "residential", "name": "Heron Street"}))
        writer.add_way(Way(id=6, nodes=[1, 5], tags={"highway": "trunk", "ref": "TX 935"}))
        writer.add_relation(Relation(id=1, members=[("w", 1, "outer")], tags=town | {"name": "Eggville"}))
    return path.read_bytes()


def post(admin, action, **fields):
    return admin.client.post(f"/p/{admin.member.project.slug}/gazetteers/{action}/", fields, follow=True)


def upload(admin, name, content):
    post(admin, "upload", file=SimpleUploadedFile(name, content))
    run_jobs()
    return admin.member.project.jobs.order_by("id").last()


def ask(person, path="", **params):
    response = person.client.get(f"/api/projects/{person.member.project.slug}/gazetteer/{path}", params)
    assert response.status_code == 200, response.content
    return response.json()


def found(person, query, **params):
    return [toponym["id"] for toponym in ask(person, q=query, **params)["results"]]


def pin(person, name="Heron Camp", **fields):
    body = {"name": name, "level": "poi", "lat": 28.03, "lon": -97.05, **fields}
    return person.client.post(f"/api/projects/{person.member.project.slug}/pins/", body, format="json")


class Stub(ThreadingHTTPServer):
    """Stands in for Nominatim on loopback, and notes what it is asked."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.asked = f"http://127.0.0.1:{self.server_port}", []
        self.status, self.body, self.awake = 200, [record()], threading.Event()
        self.awake.set()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        stub, url = self.server, urlsplit(self.path)
        asked = {"path": url.path, "agent": self.headers["User-Agent"], "at": time.time()}
        stub.asked.append(asked | dict(parse_qsl(url.query)))
        stub.awake.wait()
        with contextlib.suppress(ConnectionError):
            self.send_response(stub.status)
            self.end_headers()
            self.wfile.write(stub.body if isinstance(stub.body, bytes) else json.dumps(stub.body).encode())

    def log_message(self, *_):
        pass
