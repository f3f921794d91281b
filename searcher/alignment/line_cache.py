"""A text's lines for display, each parsed when it is first asked for: a hit needs few of a long tablet's."""

from indexer.text.documents import Line, Text


class Lines:
    def __init__(self, text: Text) -> None:
        self._text = text
        self._signs, self._readings, self._states = (
            part.split("\n") for part in (text.signs, text.readings, text.states)
        )
        self._parsed: dict[int, Line] = {}

    def __len__(self) -> int:
        return len(self._signs)

    def __getitem__(self, n: int) -> Line:
        if n not in self._parsed:
            text = self._text
            alone = Text(
                signs=self._signs[n],
                readings=text.readings and self._readings[n],
                states=text.states and self._states[n],
                labels=text.labels[n : n + 1] or (str(n + 1),),
                places=text.places[n : n + 1],
            )
            self._parsed[n] = next(alone.lines())
        return self._parsed[n]

    def around(self, n: int, reach: int) -> range:
        return range(max(0, n - reach), min(len(self), n + reach + 1))
