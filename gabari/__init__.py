"""Find the cuneiform fragments that copy a known chapter. Start with `Workspace`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from classifier.signs.answers import classify
    from gabari.photos import read_photos
    from gabari.workspace import Workspace
    from indexer.core.errors import GabariError, InputError, UnknownName, WorkspaceError
    from indexer.index.catalogue import Filter
    from indexer.text.documents import Chapter, Fragment, Manuscript
    from searcher.edition.concordance import Concordance, Occurrence
    from searcher.edition.proposed_atf import proposed_atf
    from searcher.edition.score_edition import ScoreEdition
    from searcher.groups.group import Group, Member
    from searcher.results import Alignment, Hit, Queue, Queues
    from searcher.review.decisions import Decision
    from searcher.review.finds import Find
    from searcher.search.evidence import Evidence
    from searcher.search.overlap import Overlap
    from searcher.tablet.proposals import ParallelLine, Proposals, ProposedGenre, Restoration, Transliteration
else:
    # These load numpy, which `gabari --help` must not wait for.
    _HOMES = {
        "classifier.signs.answers": ["classify"],
        "gabari.photos": ["read_photos"],
        "gabari.workspace": ["Workspace"],
        "indexer.core.errors": ["GabariError", "InputError", "UnknownName", "WorkspaceError"],
        "indexer.index.catalogue": ["Filter"],
        "indexer.text.documents": ["Chapter", "Fragment", "Manuscript"],
        "searcher.edition.concordance": ["Concordance", "Occurrence"],
        "searcher.edition.score_edition": ["ScoreEdition"],
        "searcher.search.evidence": ["Evidence"],
        "searcher.groups.group": ["Group", "Member"],
        "searcher.results": ["Alignment", "Hit", "Queue", "Queues"],
        "searcher.search.overlap": ["Overlap"],
        "searcher.review.decisions": ["Decision"],
        "searcher.review.finds": ["Find"],
        "searcher.tablet.proposals": [
            "ParallelLine",
            "Proposals",
            "ProposedGenre",
            "Restoration",
            "Transliteration",
        ],
        "searcher.edition.proposed_atf": ["proposed_atf"],
    }

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module 'gabari' has no attribute '{name}'")


__all__ = [
    "Alignment",
    "Chapter",
    "Concordance",
    "Decision",
    "Evidence",
    "Filter",
    "Find",
    "Fragment",
    "GabariError",
    "Group",
    "Hit",
    "InputError",
    "Manuscript",
    "Member",
    "Occurrence",
    "Overlap",
    "ParallelLine",
    "Proposals",
    "ProposedGenre",
    "Queue",
    "Queues",
    "Restoration",
    "ScoreEdition",
    "Transliteration",
    "UnknownName",
    "Workspace",
    "WorkspaceError",
    "classify",
    "proposed_atf",
    "read_photos",
]
