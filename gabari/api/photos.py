"""Reading photos into a workspace, and correcting the readings."""

from typing import TYPE_CHECKING

from gabari.api.holdings import Holdings
from gabari.photos import Readings, is_photo, read_photos
from indexer.core.files import PathName, Paths, as_paths
from indexer.core.progress import Progress, silent
from indexer.text.documents import Fragment

if TYPE_CHECKING:
    from classifier.reading.correcting import Correcting
    from classifier.reading.ingest import Added


class Photos(Holdings):
    def add_photos(
        self, paths: Paths, *, model: PathName | None = None, progress: Progress = silent
    ) -> "Added":
        """Add photos as machine-read fragments, but for those that are here already, unchanged."""
        from classifier.reading.ingest import add
        from classifier.reading.reader import Reader

        # The workspace's own language model: a cluster is filled from here, so it may still be empty.
        reader = Reader(model, Holdings(self.folder).language())
        self._create()
        added = add(self.record, reader, as_paths(paths), progress)
        if added.added or added.unchanged:
            self._update_arrays(progress)
        return added

    def read(
        self,
        paths: Paths = (),
        *,
        text: str | None = None,
        model: PathName | None = None,
        turn: int | None = None,
        progress: Progress = silent,
    ) -> Readings:
        """The fragments in files, photos or a pasted transliteration, to search with. Nothing is added."""
        from indexer import formats

        files, signs = as_paths(paths), self.signs()
        batches = [formats.read([file for file in files if not is_photo(file)], "fragment", signs=signs)]
        if text is not None:
            batches.append(formats.parse(text, "text", "fragment", signs=signs))
        fragments = [d for batch in batches for d in batch.documents if isinstance(d, Fragment)]
        problems = [problem for batch in batches for problem in batch.problems]
        if photos := [file for file in files if is_photo(file)]:
            seen = read_photos(photos, model=model, language=self.language(), turn=turn, progress=progress)
            return Readings(fragments + seen.fragments, problems + seen.problems)
        return Readings(fragments, problems)

    def correcting(self, reading: Fragment, *, model: PathName | None = None) -> "Correcting":
        """A photo's reading, to look at sign by sign, to correct, and to write as ATF or as boxes."""
        from classifier.reading.correcting import Correcting
        from classifier.reading.reader import Reader

        return Correcting(Reader(model, self.language(), self.signs()), reading)
