"""The cases, by topic, in the order in which they run."""

from benchmarks.topics import (
    cluster,
    documents,
    editions,
    evaluate,
    fetch,
    formats,
    groups,
    joins,
    models,
    photos,
    readings,
    review,
    scaling,
    search,
    tablet,
    web,
)

TOPICS = {
    module.__name__.rpartition(".")[2]: module.TABLES
    for module in (
        documents,
        search,
        tablet,
        groups,
        joins,
        scaling,
        editions,
        review,
        web,
        evaluate,
        formats,
        fetch,
        photos,
        models,
        cluster,
        readings,
    )
}
