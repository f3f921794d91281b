"""A tablet's likely genre and series, in the paths of the workspace's own catalogue."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, takewhile

import numpy as np

from indexer.arrays.lattice import UNREADABLE
from indexer.arrays.packing import unpacked
from indexer.arrays.ragged import Doubles, Floats
from indexer.backends.derived import Derived, FragmentChanges
from indexer.core.hints import Hint
from indexer.core.parameters import TUNED
from indexer.core.progress import Progress
from indexer.core.wording import counted
from indexer.index.catalogue import Filter
from indexer.text.documents import Fragment
from searcher.corpus import Corpus
from searcher.tablet.genre_model import GenrePath, Model, kernel, learn, teachers, tree_of
from searcher.tablet.library import QUICKLY_LEARNT, LibraryTexts, TextName, library, texts_of
from searcher.tablet.proposals import Proposals, ProposedGenre, as_probability
from searcher.tablet.subjects import AT_ONCE, Space, Subjects, learn_space

FEWEST_CATALOGUED = 10
FEWEST_SIGNS = 2
NEGLIGIBLE = 1e-4
RESEMBLING, LISTED, LEAST_LISTED = 3, 3, 0.15
"""How many fragments a proposal names, and how many of what probability are listed by default."""

TOO_FEW_GENRES = Hint(
    f"It takes {FEWEST_CATALOGUED} fragments with a genre to learn from. "
    "Fetch eBL's records, or add a catalogue.",
    terminal=f"It takes {FEWEST_CATALOGUED} fragments with a genre to learn from. "
    "`gabari fetch` without --quick gets eBL's, and `gabari add` takes your own.",
)

SPACE = Derived("subjects", Space, ("fragment", "chapter"), shared=True)
MODEL = Derived("genres", Model, ("chapter",))


def catalogued(corpus: Corpus) -> dict[str, list[GenrePath]]:
    """The genres of which editors are sure, by transliterated fragment."""

    def read() -> dict[str, list[GenrePath]]:
        index = corpus.backend.index
        catalogue = index.catalogue()
        written = catalogue.genre.values()
        parsed = {text: Fragment(id="", signs="", genre=text).genres for text in set(written)}
        sure = {text: [one.path for one in genres if not one.uncertain] for text, genres in parsed.items()}
        teaches = (catalogue.counted & (catalogue.legible >= FEWEST_SIGNS)).tolist()
        rows = zip(index.fragment_ids(), written, teaches, strict=True)
        return {id: sure[text] for id, text, is_legible in rows if is_legible and sure[text]}

    return corpus.backend.cache.remembered("catalogued genres", ["fragment"], read)


class Classifier:
    def __init__(self, subjects: Subjects, model: Model, terms: int) -> None:
        from scipy.sparse import csr_array

        self._subjects, self._model, self._tree = subjects, model, tree_of(model)
        self._ids = unpacked(model.ids, list[str])
        self._rows = {id: row for row, id in enumerate(self._ids)}
        self._terms = csr_array(tuple(model.terms), (len(self._ids), terms))

    def _scored(self, fragments: Sequence[Fragment]) -> tuple[Floats, Floats, Floats]:
        """For each fragment: its likeness to the model's teachers, its scores, and the paths' sizes."""
        model = self._model
        terms, subjects = self._subjects.vectors(texts_of((TextName(one.id), one) for one in fragments))
        alike = kernel(terms, subjects, self._terms, model.subjects)
        scores = alike @ model.coefficients
        sizes = np.tile(model.members.sum(axis=0), (len(fragments), 1))
        for n, fragment in enumerate(fragments):
            # A fragment's own entry in the catalogue is no reason to believe that entry.
            if fragment.genre and (row := self._rows.get(fragment.id)) is not None:
                scores[n], sizes[n] = model.left_out[row], sizes[n] - model.members[row]
                alike[n, row] = 0
        return alike, scores, sizes

    def proposed(self, fragments: Sequence[Fragment], top: int) -> Iterator[list[ProposedGenre]]:
        alike, scores, sizes = self._scored(fragments)
        chances = self._tree.chances(scores, sizes, self._model.calibration)
        for n, fragment in enumerate(fragments):
            signs = _right_signs(fragment)
            chances[n] *= signs**2 / (signs**2 + TUNED.genres.even_signs**2)
            paths = islice(self._paths(chances[n]), top if signs >= FEWEST_SIGNS else 0)
            yield [
                self._row(fragment.id, rank, path, chances[n], alike[n], fragment.genre)
                for rank, path in enumerate(paths, 1)
            ]

    def together(self, texts: LibraryTexts, groups: Mapping[str, Sequence[int]]) -> Iterator[ProposedGenre]:
        """The likeliest genre of each group of texts, whose signs are taken together as one text's."""
        model = self._model
        terms, subjects = self._subjects.of_groups(texts, list(groups.values()))
        alike = kernel(terms, subjects, self._terms, model.subjects)
        sizes = np.tile(model.members.sum(axis=0), (len(groups), 1))
        chances = self._tree.chances(alike @ model.coefficients, sizes, model.calibration)
        for n, name in enumerate(groups):
            for path in islice(self._paths(chances[n]), 1):
                yield self._row(name, 1, path, chances[n], alike[n], "")

    def _paths(self, chances: Doubles) -> Iterator[GenrePath]:
        """The likeliest paths, none of which goes on from another."""
        left = chances.copy()
        while path := self._likeliest(left):
            steps = self._tree.steps(path)
            if left[steps[-1]] == chances[steps[-1]]:  # else an earlier path went on from it
                yield path
            left[steps] -= left[steps[-1]]

    def _likeliest(self, chances: Doubles) -> GenrePath:
        """The path that takes the likeliest branch at each step, for as long as that is safe."""
        tree = self._tree
        path: GenrePath = ()
        while children := [n for n in tree.children.get(path, []) if chances[n] > NEGLIGIBLE]:
            best = max(children, key=chances.__getitem__)
            if len(path) > 1 and not _goes_on(len(path), chances[tree.number[path]], chances[best]):
                break
            path = tree.paths[best]
        return path

    def _row(
        self, name: str, rank: int, path: GenrePath, chances: Doubles, alike: Floats, known: str
    ) -> ProposedGenre:
        steps = self._tree.steps(path)
        members = np.flatnonzero((self._model.members[:, steps[-1]] > 0) & (alike > 0))
        closest = members[np.argsort(-alike[members], kind="stable")[:RESEMBLING]]
        p_steps = tuple(as_probability(chances[step]) for step in steps)
        resembles = tuple(self._ids[row] for row in closest.tolist())
        return ProposedGenre(name, rank, " > ".join(path), p_steps[-1], p_steps, resembles, known)


def _right_signs(fragment: Fragment) -> float:
    """How many signs are legible, or on a photo expected to be read rightly."""
    if fragment.lattice:
        return sum(max((guess.p for guess in guesses), default=0) for guesses in fragment.lattice)
    return sum(sign not in UNREADABLE for sign in fragment.signs.split())


def _goes_on(steps: int, p: float, deeper: float) -> bool:
    """Whether a path of so many steps takes one more. From the fourth on, a step names a series."""
    tuned, is_series = TUNED.genres, steps >= 3
    if p >= tuned.safe:
        return deeper >= (tuned.safe if is_series else tuned.likely_genre)
    return deeper >= (tuned.likely_series if is_series else tuned.least_genre)


def _space(corpus: Corpus) -> Space:
    def build() -> Space:
        library(corpus).announce("genres")
        return learn_space(library(corpus).texts)

    def update(built: Space, _: FragmentChanges) -> Space:
        # A few changed fragments hardly move a large space, so that waits until all are indexed anew.
        return built if len(built.latent) > QUICKLY_LEARNT else build()

    return SPACE.updated(corpus.backend, build, update)


def classifier(corpus: Corpus) -> Classifier | None:
    """None if too few fragments are catalogued to learn from."""
    backend, genres = corpus.backend, catalogued(corpus)
    if len(genres) < FEWEST_CATALOGUED:
        return None

    def make() -> Classifier:
        space = _space(corpus)
        subjects, taught = Subjects(space), {id: genres[id] for id in teachers(genres)}

        def build() -> Model:
            texts = texts_of((TextName(one.id), one) for one in backend.documents.fragments(taught))
            return learn(taught, *subjects.vectors(texts))

        changed = backend.documents.fragments(sorted(backend.index.changed_ids() & taught.keys()))
        inputs = zlib.crc32(space.latent.tobytes()), taught, [fragment.signs for fragment in changed]
        return Classifier(subjects, MODEL.get(backend, build, inputs), len(space.idf))

    return backend.cache.remembered("genre classifier", ["fragment", "chapter"], make)


def likely_genres(corpus: Corpus, groups: Mapping[str, Sequence[str]]) -> dict[str, ProposedGenre]:
    """By name: the likeliest genre of each group of stored fragments, where there is enough to tell by."""
    learnt = classifier(corpus) if groups else None
    if learnt is None:
        return {}
    stored, texts = library(corpus), {}
    for name, ids in groups.items():
        if members := [stored.by_name[id, ""] for id in ids if (id, "") in stored.by_name]:
            texts[name] = members
    return {row.fragment: row for row in learnt.together(stored.texts, texts)} if texts else {}


def genres(
    corpus: Corpus, fragments: Sequence[str | Fragment], top: int | None, proposed: str, progress: Progress
) -> Proposals[ProposedGenre]:
    """Each fragment's likely genres; or its `top` first ones, however unlikely.

    Only the paths that have the text `proposed` are listed.
    """
    found, learnt = Proposals[ProposedGenre]("Proposed genres"), classifier(corpus)
    for first in range(0, len(fragments), AT_ONCE):
        part = _documents(corpus, fragments[first : first + AT_ONCE])
        for rows in learnt.proposed(part, top or LISTED) if learnt else ():
            found += rows if top else takewhile(lambda row: row.p >= LEAST_LISTED, rows)
        progress("Classifying", first + len(part), len(fragments))
    untold = len(fragments) - sum(row.rank == 1 for row in found)
    found[:] = [row for row in found if proposed.casefold() in row.genre.casefold()]
    if learnt is None:
        found.notes.append(TOO_FEW_GENRES)
    elif untold:
        found.notes.append(
            f"No genre is proposed for {counted(untold, 'fragment')} with too little to tell by."
        )
    if learnt and proposed and not found:
        found.notes.append(f'No proposed genre has "{proposed}" in its path.')
    return found


def of_corpus(
    corpus: Corpus, only: Filter, top: int | None, proposed: str, progress: Progress
) -> Proposals[ProposedGenre]:
    """The same for all fragments that pass a filter: by default one genre each, and the surest first."""
    found = genres(corpus, corpus.ids("fragment", only), top or 1, proposed, progress)
    first = {row.fragment: row.p for row in reversed(found)}
    found.sort(key=lambda row: -first[row.fragment])
    return found


def _documents(corpus: Corpus, fragments: Sequence[str | Fragment]) -> list[Fragment]:
    ids = [one for one in fragments if isinstance(one, str) and corpus.has(one, "fragment")]
    stored = {one.id: one for one in corpus.backend.documents.fragments(ids)}
    return [corpus.fragment(stored.get(one, one) if isinstance(one, str) else one) for one in fragments]
