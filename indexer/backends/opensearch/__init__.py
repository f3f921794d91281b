"""The back end for teams: one workspace's push to an OpenSearch cluster, and everybody's decisions."""

from indexer.backends.opensearch.backend import Cluster
from indexer.backends.opensearch.errors import ClusterError, ForeignPush
from indexer.backends.opensearch.event_log import pull
from indexer.backends.opensearch.pushing import Share, push

__all__ = ["Cluster", "ClusterError", "ForeignPush", "Share", "pull", "push"]
