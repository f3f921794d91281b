"""The back end for teams: one workspace's push to an OpenSearch cluster, and everybody's decisions."""

from indexer.cluster.backend import Cluster
from indexer.cluster.faults import ClusterError, ForeignPush
from indexer.cluster.logs import pull
from indexer.cluster.pushing import Share, push

__all__ = ["Cluster", "ClusterError", "ForeignPush", "Share", "pull", "push"]
