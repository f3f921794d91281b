"""Long work in the workbench, held up at will."""

from threading import Event

import pytest

from gabari.web.jobs import Cancelled, Jobs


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
