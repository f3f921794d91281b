"""The workbench in the browser."""

from functools import partial

from benchmarks import corpora
from benchmarks.cases import DEMO, SHARED, Call, Input, Table, seconds
from benchmarks.corpora import CORPORA
from benchmarks.harness import Run


def bench(column: str, run: Run) -> Input:
    return corpora.copy(run, run.get(CORPORA[column]), "web")


IMPORT = "from benchmarks.pages import Served, browser, press"
SERVE = f'{IMPORT}; site = enter(Served("gabari serve --port 0"))'
QUEUE = f"""{SERVE}; import itertools; keys = itertools.cycle("arpu"); site.get("/chapter", id=median)
page = enter(browser(site.url))
page.goto(f"{{site.site}}/chapter?top=20&id={{median}}"); page.keyboard.press("j")"""
GROUPS = f"""group = max(workspace.groups(), key=lambda one: one.size).id
{SERVE}; site.get("/groups")"""
WARM = [seconds(0.3)]

TABLES = [
    Table(
        "The workbench",
        {column: partial(bench, column) for column in (DEMO, SHARED)},
        [
            Call(
                'enter(Served("gabari serve --port 0"))',
                "until the first page has come",
                setup=IMPORT,
                once=True,
                targets=[seconds(2)],
            ),
            Call('site.get("/chapter", id=median)', setup=SERVE, runs=5, targets=WARM),
            Call('site.get("/chapter", id=largest)', setup=SERVE, runs=3, targets=WARM),
            Call('site.get("/edition", id=median)', setup=SERVE, once=True, targets=WARM),
            Call(
                'site.get("/edition", id=group)',
                "the largest group",
                setup=GROUPS,
                once=True,
                skip=[DEMO],
                targets=[seconds(1)],
            ),
            Call('site.get("/fragment", id=fragment)', setup=SERVE, runs=21, targets=WARM),
            Call('site.get("/search", q="a-na be-li₂-ia")', setup=SERVE, runs=5, targets=WARM),
            Call('site.get("/hits")', "all chapters", setup=SERVE, once=True),
            Call(
                'site.get("/hits")',
                "after an accept",
                setup=SERVE,
                before='site.decide_best("accept")',
                runs=3,
                skip=[DEMO],
                targets=WARM,
            ),
            Call(
                'site.client.get("/hits", headers={"Gabari-Wait": "yes"})',
                "the same, until that chapter's new scores are in",
                setup=SERVE,
                before='site.decide_best("accept")',
                runs=3,
                skip=[DEMO],
            ),
            Call(
                "seconds = press(page, next(keys))",
                "until the decision is drawn",
                setup=QUEUE,
                runs=20,
                targets=[seconds(0.1)],
            ),
            Call("workspace.candidates(median)"),
        ],
    )
]
