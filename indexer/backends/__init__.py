"""Where a search gets its documents and candidates: the workspace itself, or an OpenSearch cluster."""
