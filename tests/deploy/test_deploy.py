"""deploy/: the proxy's accounts through real nginx, the secrets, and the throw-away node."""

import os
import ssl
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from cryptography import x509
from relay import DEPLOY, nginx, proxy
from scribes import written

from gabari import Fragment, Workspace
from indexer.backends.opensearch import ClusterError
from indexer.backends.opensearch.address import parse
from indexer.backends.opensearch.errors import INSIGHTS

needs_nginx = pytest.mark.skipif(not nginx(), reason="the proxy's test was left out: nginx is not installed")
OLD_ACCOUNT = "$6$salt$DGAQW8l.nT4RCbPNEQZjx6ZZzjHy2eW5krORahM6YQzUbUKsZPuhNkX7AUpx1TMPuF37mzmXtWWdUw3tTKEd.1"
"""As version 0.2.0 hashed the password `s3cret`."""


def make_secrets(*words, code=0):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    done = subprocess.run([DEPLOY / "make-secrets", *words], capture_output=True, text=True, env=env)
    assert done.returncode == code and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def browser(served, user, password):
    trusted = ssl.create_default_context(cafile=served.ca)
    trusted.verify_flags |= ssl.VERIFY_X509_STRICT  # Python 3.13's default
    return httpx.Client(
        base_url=served.url, auth=(user, password), verify=trusted, trust_env=False, timeout=60
    )


def colleagues_password(served):
    return Path(served.ca).with_name("password-colleague").read_text().strip()


@needs_nginx
def test_a_colleague_searches_and_decides_and_only_the_owner_pushes(stocked, relay, tmp_path):
    with proxy([relay.url]) as served:

        def url(user, password):
            server = served.url.replace("//", f"//{user}:{password}@")
            return f"{server}?index={parse(relay.url).index}&ca={served.ca}"

        owners, colleagues = url("gabari", served.password), url("colleague", colleagues_password(served))
        with pytest.raises(ClusterError, match="Pushing needs the owner's"):
            Workspace(stocked.workspace, colleagues).index()
        Workspace(stocked.workspace, owners).index()
        own, anna = Workspace(stocked.workspace), Workspace(tmp_path / "anna", colleagues)
        for score in ("evidence", "overlap"):
            assert "K.1" in [hit.fragment for hit in anna.sweep("C1", score=score, top=300)]
            assert anna.similar("K.1", score=score, top=3)
            assert anna.identify("K.2", score=score)[0].chapter == "C2"
        anna.export(["C1"], tmp_path / "queue.csv")
        (tmp_path / "sheet.csv").write_text("chapter,fragment,decision\nC1,K.1,accept\nC2,K.2,parallel\n")
        for _ in range(2):
            anna.import_decisions(tmp_path / "sheet.csv", reviewer="Anna")
        anna.review("C3", "K.3", "accept", reviewer="Anna")
        anna.undo("C3", "K.3", reviewer="Anna")
        assert [find.fragment for find in Workspace(tmp_path / "bel", owners).finds()] == ["K.1", "K.2"]
        with pytest.raises(ClusterError, match="Pushing needs the owner's"):
            Workspace(stocked.workspace, colleagues).index(replace=True)
        assert anna.sweep("C4") == own.sweep("C4")


@needs_nginx
def test_nothing_else_of_a_colleagues_reaches_the_nodes(relay):
    relay.meddle = lambda request: (200, {})
    barred = """
        DELETE /t.decisions
        DELETE /t.corpus
        DELETE /t.decisions/_doc/1
        PUT /t.decisions
        PUT /t.decisions/_doc/1
        PUT /t.decisions/_mapping
        PUT /t.decisions/_settings
        PUT /t.corpus/_create/1
        PUT /_cluster/settings
        PUT /_scripts/gabari
        POST /t.decisions/_bulk
        POST /t.decisions/_update/1
        POST /t.decisions/_delete_by_query
        POST /t.decisions/_delete_by_query?q=/_search
        POST /t.decisions/_close
        POST /_aliases
        POST /t.corpus/_mget
        GET /t.decisions/_mget
        GET /_search
        GET /top_queries-*/_search
        GET /t.corpus,top_queries-*/_search
    """
    requests = [line.split() for line in barred.strip().splitlines()]
    with proxy([relay.url]) as served:
        with browser(served, "colleague", colleagues_password(served)) as colleague:
            assert {colleague.request(*request).status_code for request in requests} == {403}
        with browser(served, "gabari", colleagues_password(served)) as mistaken:
            assert {mistaken.request(*request).status_code for request in requests} == {401}
        assert relay.requests == []
        with browser(served, "gabari", served.password) as owner:
            assert {owner.request(*request).status_code for request in requests} == {200}


@needs_nginx
def test_old_accounts_go_on_working_beside_new_ones(relay, tmp_path):
    relay.meddle = lambda request: (200, {})
    folder = tmp_path / "secrets"
    folder.mkdir()
    (folder / "users").write_text(f"gabari:{OLD_ACCOUNT}\nbel:{OLD_ACCOUNT}")
    make_secrets(folder)
    make_secrets(folder, "--user", "anna")
    first = (folder / "password-anna").read_text().strip()
    make_secrets(folder, "--user", "anna")
    second = (folder / "password-anna").read_text().strip()
    with proxy([relay.url], folder) as served:

        def statuses(user, password):
            with browser(served, user, password) as client:
                return client.post("/t.corpus/_search").status_code, client.put("/t.corpus").status_code

        assert statuses("gabari", "s3cret") == (200, 200)
        assert statuses("bel", "s3cret") == statuses("anna", second) == (200, 403)
        assert statuses("anna", first) == (401, 403)


def test_secrets_are_made_once_and_kept_from_other_users(tmp_path):
    folder = tmp_path / "secrets"
    assert "there is no" in make_secrets(folder, "--user", "anna", code=1)
    make_secrets(folder, "Search.example.org")
    made = contents(folder)
    assert {file.name for file in [folder, *folder.iterdir()] if file.stat().st_mode & 0o077} == {
        "certificate.pem",
        "users",
    }
    certificate = x509.load_pem_x509_certificate(made["certificate.pem"].encode())
    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert [str(name.value) for name in names] == ["search.example.org", "localhost", "proxy", "127.0.0.1"]
    make_secrets(folder, "search.example.org")
    assert "is not for ::1" in make_secrets(folder, "::1", code=1)
    assert "cannot be a user's name" in make_secrets(folder, "--user", "a:b", code=1)
    assert contents(folder) == made

    (folder / "users").write_text(only_owner := made["users"].splitlines()[0])
    make_secrets(folder)
    assert (folder / "users").read_text() == only_owner
    (folder / "certificate.pem").write_text("not one")
    assert "is malformed. Delete it" in make_secrets(folder, code=1)


@pytest.mark.parametrize("has_image", [True, False])
def test_a_node_without_a_connection(tmp_path, has_image):
    """A script stands in for Docker: it is offline, and cannot run anything."""
    docker = tmp_path / "docker"
    docker.write_text(
        f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\n'
        f"case $1 in info) exit 0 ;; image) exit {int(not has_image)} ;; *) exit 1 ;; esac\n"
    )
    docker.chmod(0o755)
    done = subprocess.run(
        [sys.executable, DEPLOY / "node.py"], env={"PATH": str(tmp_path)}, capture_output=True, text=True
    )
    last = (tmp_path / "calls").read_text().splitlines()[-1]
    assert done.returncode == 1 and "Traceback" not in done.stderr
    if has_image:
        assert last.startswith("run") and all(f"--env={setting}=false" in last for setting in INSIGHTS)
    else:
        assert last.startswith("pull") and "could not be downloaded" in done.stderr


@pytest.mark.parametrize(
    "settings, sent",
    [
        ((200, {"defaults": dict.fromkeys(INSIGHTS, "true")}), False),
        ((200, {"defaults": dict.fromkeys(INSIGHTS, "false"), "persistent": {INSIGHTS[2]: "true"}}), False),
        ((403, {}), False),
        ((200, {"defaults": {INSIGHTS[0]: "true"}, "persistent": {INSIGHTS[0]: "false"}}), True),
        (None, True),
    ],
)
def test_a_private_text_is_not_sent_to_a_cluster_that_keeps_queries(
    owner, relay, library, tmp_path, settings, sent
):
    relay.meddle = lambda request: settings if request.path.startswith("/_cluster/settings") else None
    private = Fragment(id="K.1", signs=written(library.texts["C2"][3:9]))
    anna = Workspace(tmp_path / "anna", relay.url)
    searches = [("similar", "evidence"), ("similar", "overlap"), ("identify", "overlap")]
    assert anna.identify(private)[0].chapter == "C2"  # the chapters come to the text
    for search, score in searches:
        if sent:
            assert getattr(anna, search)(private, score=score)
            continue
        with pytest.raises(ClusterError, match=r"K.1 was not sent.*\n.*private=send"):
            getattr(anna, search)(private, score=score)
    assert any(b"script_score" in request.body for request in relay.requests) == sent
    assert anna.similar("K.2", score="overlap") and anna.sweep(anna.chapter("C1", manuscript="M1"))
    assert Workspace(anna.folder, f"{relay.url}&private=send").similar(private, score="overlap")
