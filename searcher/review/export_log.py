"""What earlier exports held, so that a weekly run lists only what is new."""

import logging
import secrets
from collections.abc import Iterable

import msgspec

from indexer.backends.base import Backend
from indexer.core.errors import ReadOnly
from searcher.results import Alignment, Flag, Queue
from searcher.review.decisions import fingerprint, now
from searcher.search.settings import Settings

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


def without_exported(backend: Backend, queue: Queue, settings: Settings) -> Queue:
    """With the setting `new`: take out the rows that an export has held, and flag those that have changed."""
    if not settings.new:
        return queue
    held = _held(backend)
    pairs = [(row.chapter, row.fragment) for row in queue]
    again = backend.documents.fragments([pair[1] for pair in pairs if pair in held])
    texts = {fragment.id: fingerprint(fragment) for fragment in again}
    new = []
    for pair, row in zip(pairs, queue, strict=True):
        if pair in held and pair[1] in texts:
            level = held[pair].get(texts[pair[1]])
            if level is not None and LEVELS[row.confidence] <= level:
                continue
            row.flags += (Flag.TEXT_CHANGED if level is None else Flag.CONFIDENCE_ROSE,)
        new.append(row)
        row.rank = len(new)
    queue.seen, queue[:] = len(queue) - len(new), new
    return queue


def unlogged(backend: Backend, exported: Iterable[Alignment]) -> list[Entry]:
    """The entries for those of these hits that the log has still to learn."""
    held, versions = _held(backend), ((found.hit, fingerprint(found.fragment)) for found in exported)
    return [
        (hit.chapter, hit.fragment, text, LEVELS[hit.confidence])
        for hit, text in versions
        if LEVELS[hit.confidence] > held.get((hit.chapter, hit.fragment), {}).get(text, -1)
    ]


def record(backend: Backend, entries: list[Entry]) -> None:
    if entries:
        id = f"{now():%Y%m%dT%H%M%S.%f}-{secrets.token_hex(8)}"
        try:
            backend.log.append(TOPIC, {id: msgspec.json.encode(entries)})
        except ReadOnly:
            logging.getLogger("gabari").info(
                "The workspace is read-only, so this export is not remembered, and will count as new again."
            )
