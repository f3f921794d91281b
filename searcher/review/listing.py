"""From a search's rows to the queue that is shown: flagged, without the hidden rows, and cut to length."""

from dataclasses import replace

from searcher.results import Queue
from searcher.review.flags import Marked
from searcher.search.settings import Settings


def listed_rows(found: Queue, marked: Marked, settings: Settings, fragments: int) -> Queue:
    """A new queue, in a corpus of so many fragments. Hidden rows that would have stood in it are counted."""
    queue = Queue(found.query, found.title, why_empty=found.why_empty)
    least = settings.least(fragments)
    for hit in found:
        hidden = hit.match in marked.hidden and not settings.include_hidden
        if len(queue) == settings.top:
            break
        if hit.score < least:
            if not hidden:
                queue.best_unlisted = hit.score
                break
        elif hidden:
            queue.hidden[marked.hidden[hit.match]] += 1
        elif hit.match in marked.flags or hit.rank != len(queue) + 1:
            flags = marked.flags.get(hit.match, ()) + hit.flags
            queue.append(replace(hit, rank=len(queue) + 1, flags=flags))
        else:
            queue.append(hit)
    return queue
