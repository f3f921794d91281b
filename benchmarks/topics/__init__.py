"""The cases, by topic, in the order in which they run."""

from benchmarks.topics import cluster, documents, evaluate, fetch, formats, models, photos, review, search

TOPICS = {
    module.__name__.rpartition(".")[2]: module.TABLES
    for module in (documents, search, review, evaluate, formats, fetch, photos, models, cluster)
}
