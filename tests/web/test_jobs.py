"""Long work in the workbench, held up at will."""

import gc
import sys
from pathlib import Path
from threading import Event, Thread

import pytest

from gabari.web.jobs import Cancelled, Jobs
from indexer.store.database import Database


def test_the_same_work_is_started_once_and_stops_when_it_is_cancelled():
    jobs, go_on, steps = Jobs(), Event(), []

    def work(progress):
        go_on.wait(30)
        for step in range(3):
            progress("Reading", step, 3)
            steps.append(step)
        return "read"

    (first,) = {jobs.start(("K.1",), "Reading", work, listed=True).id for _ in range(4)}
    jobs.by_id[first].cancelled = True
    second = jobs.start(("K.1",), "Reading", work, listed=True)
    go_on.set()
    with pytest.raises(Cancelled):
        jobs.by_id[first].result.result(30)
    assert (second.result.result(30), steps, second.step) == ("read", [0, 1, 2], ("Reading", 2, 3))


@pytest.mark.skipif(sys.platform != "linux", reason="open files are counted in /proc")
def test_a_threads_files_are_closed_when_it_ends(tmp_path):
    def open_files_after(threads):
        for _ in range(threads):
            thread = Thread(target=record.ids, args=["fragment"])
            thread.start()
            thread.join()
        return len(list(Path("/proc/self/fd").iterdir()))

    record = Database(tmp_path, create=True)
    gc.disable()
    try:
        assert open_files_after(2) == open_files_after(20)
    finally:
        gc.enable()
