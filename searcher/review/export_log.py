"""What earlier exports held, so that a weekly run lists only what is new."""

import logging
import secrets
from collections.abc import Iterable

import msgspec

from indexer.backends.base import Backend
from indexer.core.errors import ReadOnly
from searcher.results import Flag, Hit
from searcher.review.decisions import fingerprint, now

TOPIC = "exports"
LEVELS = {None: 0, "weak": 0, "possible": 1, "strong": 2}

Entry = tuple[str, str, str, int]
"""Chapter, fragment, its fingerprint, and the level of confidence. An event is a list of them."""


def _held(backend: Backend) -> dict[tuple[str, str], dict[str, int]]:
    """For each pair, the highest level at which each of its texts has gone out."""

    def replay() -> dict[tuple[str, str], dict[str, int]]:
        held: dict[tuple[str, str], dict[str, int]] = {}
        for event in map(msgspec.json.Decoder(list[Entry]).decode, backend.log.events(TOPIC)):
            for chapter, fragment, text, level in event:
                texts = held.setdefault((chapter, fragment), {})
                texts[text] = max(level, texts.get(text, 0))
        return held

    return backend.cache.remembered("exported", [TOPIC], replay)


def only_new(backend: Backend, hits: list[Hit]) -> list[Hit]:
    """Those that an export has held already are flagged with what is new about them."""
    held = _held(backend)
    again = [hit.fragment for hit in hits if (hit.chapter, hit.fragment) in held]
    texts = {fragment.id: fingerprint(fragment) for fragment in backend.documents.fragments(again)}
    new = []
    for hit in hits:
        if hit.fragment in texts:
            level = held[hit.chapter, hit.fragment].get(texts[hit.fragment])
            if level is not None and LEVELS[hit.confidence] <= level:
                continue
            hit.flags += (Flag.TEXT_CHANGED if level is None else Flag.CONFIDENCE_ROSE,)
        new.append(hit)
    return new


def unlogged(backend: Backend, exported: Iterable[tuple[Hit, str]]) -> list[Entry]:
    """Of these hits, each with its fingerprint, the ones that the log has still to learn."""
    held = _held(backend)
    return [
        (hit.chapter, hit.fragment, text, LEVELS[hit.confidence])
        for hit, text in exported
        if LEVELS[hit.confidence] > held.get((hit.chapter, hit.fragment), {}).get(text, -1)
    ]


def record(backend: Backend, entries: list[Entry]) -> None:
    if entries:
        id = f"{now():%Y%m%dT%H%M%S.%f}-{secrets.token_hex(8)}"
        try:
            backend.log.append(TOPIC, {id: msgspec.json.encode(entries)})
        except ReadOnly:
            logging.getLogger("gabari").info(
                "The workspace is read-only, so --new will not know of this export."
            )
