"""From a search's rows to the queue that is shown: flagged, without old news, and cut to length."""

from dataclasses import replace

from searcher.results import Hit, Queue, Row
from searcher.review.flags import Marked
from searcher.search.settings import Settings


def sifted(found: Queue[Row], marked: Marked, settings: Settings, fragments: int) -> Queue[Row]:
    """A new queue, in a corpus of so many fragments. Hidden rows that would have stood in it are counted."""
    queue: Queue[Row] = Queue(found.query, found.title, why_empty=found.why_empty)
    least = settings.least(fragments)
    for row in found:
        id = row.fragment if isinstance(row, Hit) else row.match
        hidden = id in marked.hidden and not settings.include_hidden
        if len(queue) == settings.top:
            break
        if row.score < least:
            if not hidden:
                queue.best_unlisted = row.score
                break
        elif hidden:
            queue.hidden[marked.hidden[id]] += 1
        elif id in marked.flags or row.rank != len(queue) + 1:
            queue.append(replace(row, rank=len(queue) + 1, flags=marked.flags.get(id, ()) + row.flags))
        else:
            queue.append(row)
    return queue
