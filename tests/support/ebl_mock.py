"""eBL's public API on the loopback interface, as its source describes it."""

import json
import random
import threading
import time
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import sign_table

READINGS = {"a": "ABZ579", "na": "ABZ70", "ma": "ABZ342", "šu": "ABZ354", "ki": "ABZ461", "ba": "ABZ5"}
READINGS |= {"ti": "ABZ73", "nu": "ABZ75", "hu": "ABZ78", "en": "ABZ99", "ka": "ABZ15", "mu": "ABZ61"}
STAGE = "Standard Babylonian"


def number(id):
    prefix, number, suffix = id.rsplit(".", 2) if id.count(".") > 1 else [*id.split("."), ""]
    return {"prefix": prefix, "number": number, "suffix": suffix}


def line(rng, length=7):
    """A line's ATF and its signs."""
    readings = rng.choices(list(READINGS), k=length)
    return "-".join(readings), " ".join(map(READINGS.get, readings))


def fragment(rng):
    lines = [line(rng) for _ in range(4)]
    atf = "".join(f"{n}'. [...] {text}#\n" for n, (text, _) in enumerate(lines, 1))
    return {
        "signs": "\n".join(signs for _, signs in lines),
        "atf": f"@obverse\n{atf}$ single ruling",
        "script": {"period": "Neo-Assyrian", "periodModifier": "None", "uncertain": None, "sortKey": 14},
        "genres": [{"category": ["CANONICAL", "Literature"], "uncertain": False}],
        "collection": "Kuyunjik",
        "description": "Fragment of a hymn",
        "notes": {"text": "", "parts": []},
        "length": {"value": 3.5},
        "width": {},
        "externalNumbers": {"cdliNumber": "P000001"},
    }


def manuscript(id, lines, museum_number="", colophon=(), unplaced=(), joins=()):
    """`lines` maps a chapter's line numbers to a line; the tablet numbers its own from 1'."""
    return locals()


def chapter(rng, name, museum_number=""):
    text = {str(n): line(rng) for n in range(101, 113)}
    part = dict(list(text.items())[4:9])
    return {
        "name": name,
        "uncertain": ["K.7"],
        "manuscripts": [
            manuscript(7, part, museum_number, [line(rng), line(rng)], [line(rng)], ["K.5"]),
            manuscript(2, {}),
            manuscript(3, text),
        ],
    }


class Library:
    """What the server holds. A test changes it at will, and `faults` answers a path in its stead."""

    def __init__(self, fragments=60, chapters=3):
        rng = random.Random(5)
        self.fragments = {f"K.{n}": fragment(rng) for n in range(1, fragments + 1)}
        self.fragments["1881,0204.1.Š?"] = fragment(rng)
        self.chapters = [chapter(rng, "I" * n, f"K.{n}") for n in range(1, chapters + 1)]
        self.restricted = set()
        self.untransliterated = set()
        self.unpaged = set()
        self.ocred = {}
        self.photos = {}
        self.crops = {}
        """By sign: a fragment's number, its script's abbreviation and an image."""
        self.joins = {}
        self.broken = set()
        """Chapters and signs that are stored invalid: the lists name them, and their own routes give 500."""
        self.slow_pages = set()
        """The `skip` of the pages that the proxy gives up on."""
        self.signs = list(sign_table.RECORDS)
        self.newer_signs = []
        self.page_size = 25
        self.faults = {}
        self.requests = []

    def answer(self, path, query):
        signs = {sign["name"]: sign for sign in self.signs + self.newer_signs}
        match path:
            case ["dump.json"]:
                broken = {"name": "GUD", "lists": [], "values": [{"value": "eštub", "subIndex": 1}]}
                dumped = [broken if sign["name"] == "GUD" else sign for sign in self.signs]
                return [
                    {"_id" if key == "name" else key: value for key, value in one.items()} for one in dumped
                ]
            case ["api", "signs", "all"]:
                return list(signs)
            case ["api", "signs", name, *_] if name in self.broken:
                return 500
            case ["api", "signs", name]:
                return signs.get(name, 404)
            case ["api", "signs", name, "images"]:
                return [self._crop(*crop) for crop in self.crops.get(name, [])]
            case ["api", "provenances"]:
                return [{"id": "NINEVEH", "longName": "Nineveh", "abbreviation": "Nin"}]
            case ["api", "fragments", *rest]:
                return self._fragments(rest, query)
            case ["api", "corpus", "all-signs"]:
                return [self._chapter(one, bulk=True) for one in self.chapters]
            case ["api", "texts"]:
                return [self.answer(["api", "texts", "L", "1", "4"], query)]
            case ["api", "texts", "L", "1", "4"]:
                return {"genre": "L", "category": 1, "index": 4, "name": "Demo Epic", "chapters": []}
            case ["api", "texts", "L", "1", "4", "chapters", "SB" | "Standard Babylonian", name, *rest]:
                found = next((one for one in self.chapters if one["name"] == name), None)
                if name in self.broken:
                    return 500
                if rest == ["manuscripts"]:
                    return self._manuscripts(found, joins=True) if found else []
                return self._chapter(found) if found else 404
        return 404

    def _fragments(self, path, query):
        match path:
            case ["all"]:
                return list({*self.fragments, *self.untransliterated} - self.restricted)
            case ["all-signs"]:
                return [{"_id": id, "signs": one["signs"]} for id, one in self.fragments.items()]
            case ["all-ocred-signs"]:
                return [{"_id": id, "ocredSigns": signs} for id, signs in self.ocred.items()]
            case ["retrieve-all"]:
                ids = [id for id in self.fragments if id not in self.restricted | self.unpaged]
                skip = int(query.get("skip", ["0"])[0])
                if skip in self.slow_pages:
                    return 504
                page = [{"_id": id, **self._fragment(id)} for id in ids[skip : skip + self.page_size]]
                return {"totalCount": len(ids), "fragments": page} if skip <= len(ids) else 422
            case [id, *_] if "." not in id:
                return 422
            case [id, *_] if id in self.restricted:
                return 403
            case [id, "photo"]:
                return self.photos.get(id, 404)
            case [id] if id in self.fragments or id in self.untransliterated:
                joins = [[{"museumNumber": number(one)} for one in [id, *self.joins.get(id, [])]]]
                return self._fragment(id) | {"joins": joins if id in self.joins else []}
        return 404

    def _fragment(self, id):
        blank = {"museumNumber": number(id), "signs": "", "atf": "", "ocredSigns": self.ocred.get(id, "")}
        return blank | self.fragments.get(id, {})

    @staticmethod
    def _crop(fragment, script, image):
        about = {"label": "o 1", "date": None, "provenance": "Babylon", "annotationId": "a1"}
        return {"fragmentNumber": fragment, "image": b64encode(image).decode(), "script": script, **about}

    def _chapter(self, chapter, bulk=False):
        texts = [
            [*one["lines"].values(), *one["colophon"], *one["unplaced"]] for one in chapter["manuscripts"]
        ]
        record = {
            "textId": {"genre": "L", "category": 1, "index": 4},
            "stage": STAGE,
            "name": chapter["name"],
            "signs": ["\n".join(signs for _, signs in lines) if lines else None for lines in texts],
            "manuscripts": self._manuscripts(chapter, bulk=bulk),
        }
        if bulk:
            return record
        numbers = sorted({n for one in chapter["manuscripts"] for n in one["lines"]}, key=int)
        lines = [self._line(chapter, n) for n in numbers]
        return record | {"lines": lines, "uncertainFragments": chapter["uncertain"]}

    @staticmethod
    def _line(chapter, n):
        entries = [
            {
                "manuscriptId": one["id"],
                "labels": ["o", "ii"],
                "number": f"{list(one['lines']).index(n) + 1}'" if n in one["lines"] else "",
                "atf": f"{one['lines'][n][0]} [...]\n#note: collated" if n in one["lines"] else "",
                "atfTokens": [],
            }
            for one in chapter["manuscripts"]
        ]
        variant = {"reconstruction": f"%n verse {n}\n// cf. elsewhere", "manuscripts": entries}
        return {"number": n, "translation": f"#tr.de: Vers\n#tr.en: @i{{Verse}} {n}", "variants": [variant]}

    @staticmethod
    def _manuscripts(chapter, bulk=False, joins=False):
        def text(lines):
            atf = "\n".join(["$ single ruling", *(f"{n}. {text}" for n, (text, _) in enumerate(lines, 1))])
            return {"lines": [], "numberOfLines": len(lines)} if bulk else atf

        def pieces(one):
            return [[{"museumNumber": number(id)} for id in [one["museum_number"], *one["joins"]]]]

        return [
            {
                "id": one["id"],
                "siglumDisambiguator": str(one["id"]),
                "provenance": "Nineveh",
                "period": "Neo-Assyrian",
                "type": "Library",
                "museumNumber": (number(id) if id else None) if bulk else id,
                "colophon": text(one["colophon"]),
                "unplacedLines": text(one["unplaced"]),
            }
            | ({} if bulk else {"joins": pieces(one) if joins and id else []})
            for one in chapter["manuscripts"]
            for id in [one["museum_number"]]
        ]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        library, url = self.server.library, urlsplit(self.path)
        library.requests.append(
            {"path": self.path, "at": time.monotonic(), "port": self.client_address[1], **self.headers}
        )
        # The path is decoded before it is routed, so that %2F parts it like any slash.
        answer = library.answer(unquote(url.path).split("/")[1:], parse_qs(url.query))
        if fault := library.faults.get(self.path) or library.faults.get("*"):
            answer = fault(answer, self)
        status = answer if isinstance(answer, int) else 200
        body = answer if isinstance(answer, bytes) else json.dumps(answer if status == 200 else {}).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if status == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if self.close_connection else body)

    def log_message(self, *words):
        pass


class BehindSocks(Handler):
    """A SOCKS5 proxy that takes every IPv4 address for the library's."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        self.wfile.write(b"\5\0\0" + self.rfile.read(10)[3:])
        super().handle()


class Server(ThreadingHTTPServer):
    def __init__(self, library, handler=Handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.library = library
        self.api = f"http://127.0.0.1:{self.server_port}/api"
        self.sign_dump = f"http://127.0.0.1:{self.server_port}/dump.json"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, client_address):
        """Tests kill clients in the middle of an answer."""

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()
