"""The hits of all chapters together, kept from one decision to the next."""

from dataclasses import replace

from indexer.core.progress import Progress
from indexer.text import names
from searcher.corpus import Corpus
from searcher.exchange.contents import Candidate, ExportContents, Section, gather
from searcher.results import Flag, Hit
from searcher.review import decisions
from searcher.search.settings import Settings

STILL_NEW = {Flag.MACHINE_READ, Flag.TEXT_CHANGED, Flag.CONFIDENCE_ROSE}


def _swept(corpus: Corpus) -> dict[str, tuple[int, Section]]:
    """Each chapter's last queue, with the number of events that its log had then."""
    topics = ["fragment", "chapter", "fetch status", "editing"]
    return corpus.backend.cache.remembered("all candidates", topics, dict)


def all_candidates(corpus: Corpus, progress: Progress) -> ExportContents:
    """The queues of all chapters. Only those with decisions since the last call are swept again."""
    known, cases = _swept(corpus), decisions.cases(corpus.backend)
    # The log only grows, so the number of a chapter's events tells its state.
    events = {id: sum(len(case.events) for case in cases.get(id, {}).values()) for id in corpus.titles()}
    stale = [id for id, count in events.items() if id not in known or known[id][0] != count]
    fresh = gather(corpus, stale, Settings(), progress)
    sections = dict(known) | {one.query.id: (events[one.query.id], one) for one in fresh.sections}
    known.update(sections)
    return replace(fresh, sections=[sections[id][1] for id in events], titles=corpus.titles())


def last_candidates(corpus: Corpus) -> ExportContents | None:
    """The last call's queues, if the texts are still the same, less the hits that have been decided since."""

    def is_unchanged(one: Candidate) -> bool:
        return decisions.case(corpus.backend, one.hit.chapter, one.hit.fragment).standing() == one.earlier

    sections = [
        replace(section, candidates=list(filter(is_unchanged, section.candidates)))
        for _, section in list(_swept(corpus).values())
    ]
    return ExportContents(sections, {}, corpus.titles(), corpus.signs()) if sections else None


def is_new(hit: Hit) -> bool:
    return STILL_NEW.issuperset(hit.flags)


def _best_first(contents: ExportContents) -> list[Candidate]:
    return sorted(contents.candidates, key=lambda candidate: -candidate.hit.score)


def best_new(contents: ExportContents) -> list[Candidate]:
    """The hits of which nothing is known yet, best first. A fragment stands once, with its best chapter."""
    best: dict[str, Candidate] = {}
    for candidate in _best_first(contents):
        best.setdefault(candidate.hit.fragment, candidate)
    return [one for one in best.values() if is_new(one.hit) and one.hit.confidence != "weak"]


def named(contents: ExportContents, name: str) -> list[Candidate]:
    """The hits of the fragment, the collection or the chapters that are so called, best first."""
    ids = [section.query.id for section in contents.sections]
    chapters = {ids[place] for place in names.titled(name, ids, {id: contents.title(id) for id in ids})}
    key = f"{names.loose(name)} "
    return [
        one
        for one in _best_first(contents)
        if one.hit.chapter in chapters or f"{names.loose(one.hit.fragment)} ".startswith(key)
    ]
