"""What a cluster's failures mean to the user."""

import json
from typing import Any

import opensearchpy

from indexer.backends.opensearch.address import CA, PASSWORD, USER, Address
from indexer.core.errors import GabariError
from indexer.core.hints import Hint

MAX_CLAUSES = "indices.query.bool.max_clause_count"
INSIGHTS = [f"search.insights.top_queries.{by}.enabled" for by in ("latency", "cpu", "memory")]
"""The settings by which the query-insights plugin stores the costliest queries."""
ASK_OPERATOR = "Try again; if it goes on, ask whoever runs the cluster to look at its health and its log."
PUSH_AGAIN = Hint(
    "Whoever has the corpus has to push it again.",
    terminal="Run `gabari index --opensearch URL` on the workspace that has the corpus.",
    python="Call `index()` on the workspace that has the corpus.",
)


class ClusterError(GabariError):
    """A cluster that cannot be reached, or cannot give a whole answer."""


class TransientError(ClusterError):
    """A fault that is worth another try."""


class Gone(ClusterError):
    """An index or alias that is not there."""


class Exists(ClusterError):
    """An index that is there already."""


class Forbidden(ClusterError):
    """A request that this account may not make."""


class ForeignPush(ClusterError):
    """The cluster holds the push of another workspace."""


def _reason(answer: Any) -> str:
    """The deepest cause that OpenSearch gives. A proxy's page is not quoted."""
    cause = answer.get("error") if isinstance(answer, dict) else None
    while isinstance(cause, dict) and "caused_by" in cause:
        cause = cause["caused_by"]
    return f", {cause.get('type')}: {str(cause.get('reason'))[:300]}" if isinstance(cause, dict) else ""


def refusal(address: Address, status: int, answer: Any) -> ClusterError:
    """For a request, or an item of a bulk request, that was answered with an error."""
    where, said = f"the cluster at {address}", json.dumps(answer, default=str)
    detail = f"(HTTP {status}{_reason(answer)})"
    if status == 401:
        return ClusterError(
            f"{where} {'refused the user name or password' if address.login else 'asks for a password'}",
            f"Set {PASSWORD}, and {USER} unless the user is gabari.",
        )
    if "maxClauseCount" in said or MAX_CLAUSES in said:
        return ClusterError(
            f"{where} allows too few terms in a query",
            f"Its operator sets `{MAX_CLAUSES}: 1000000` in each node's opensearch.yml, as deploy/ does.",
        )
    if "unable to find script" in said:
        return ClusterError(f"{where} has lost gabari's stored scripts", PUSH_AGAIN)
    if "index_not_found_exception" in said or "aliases_not_found_exception" in said:
        return Gone(f"the corpus at {address} was replaced or deleted meanwhile", "Run the command again.")
    if "resource_already_exists_exception" in said:
        return Exists(f"{where} has that index already")
    if "flood-stage" in said:
        return ClusterError(f"{where} has a full disk", "Its operator has to make room.")
    if status == 429:
        return TransientError(f"{where} is too busy {detail}", ASK_OPERATOR)
    if status in (502, 503, 504) or "node_" in _reason(answer):
        return TransientError(f"{where} is down, or some of its shards are {detail}", ASK_OPERATOR)
    if status == 403:
        return Forbidden(
            f"{where} does not allow this to your account {detail}",
            "A colleague's account can search and add decisions. Pushing needs the owner's: "
            f"set {USER} and {PASSWORD}.",
        )
    return ClusterError(
        f"{where} refused a request {detail}", f"Check the URL, and http or https. {ASK_OPERATOR}"
    )


def explained(address: Address, error: opensearchpy.OpenSearchException) -> ClusterError:
    where = f"the cluster at {address}"
    if isinstance(error, opensearchpy.SSLError):
        if "CERTIFICATE_VERIFY_FAILED" not in str(error):
            return ClusterError(f"{where} does not speak TLS", "Check the URL's port, and http or https.")
        return ClusterError(
            f"{where} has a certificate that is not trusted, has expired or is for another name",
            f"Get its CA file from the operator, and name it in {CA} or with ?ca=FILE in the URL.",
        )
    if isinstance(error, opensearchpy.ConnectionTimeout):
        return ClusterError(
            f"{where} did not answer within {address.timeout} s",
            "Try again, or allow it longer with ?timeout=SECONDS in the URL.",
        )
    if isinstance(error, opensearchpy.ConnectionError):
        return TransientError(
            f"cannot reach {where}",
            Hint(
                "Check the URL and that the cluster is up.",
                terminal="Check the URL and that the cluster is up. "
                "Without --opensearch and GABARI_OPENSEARCH, gabari works on your own workspace.",
            ),
        )
    if isinstance(error, opensearchpy.TransportError):
        return refusal(address, int(error.status_code), error.info)
    return not_opensearch(address)


def not_opensearch(address: Address) -> ClusterError:
    return ClusterError(f"what answers at {address} is not OpenSearch", "Check the URL.")


def not_ours(address: Address, index: str) -> ClusterError:
    return ClusterError(
        f"{index} at {address.server} is an index that gabari did not make",
        "It is left alone. Give gabari's indices another name with ?index=NAME in the URL.",
    )


def keeps_queries(address: Address, name: str, *, for_sure: bool) -> ClusterError:
    keeps = "keeps" if for_sure else "does not tell whether it keeps"
    return ClusterError(
        f"{name} was not sent: the cluster at {address} {keeps} the text of queries for others to read",
        f"Its operator sets {INSIGHTS[0]} to false, and likewise cpu and memory. "
        "To send it all the same, add ?private=send to the URL.",
    )


def nothing_pushed(address: Address) -> ClusterError:
    return ClusterError(f"there is no index at {address}: nothing has been pushed", PUSH_AGAIN)
