.PHONY: demo-cluster drill bench-cluster

# The node lives as long as the command after it. The sweeps run from an empty workspace, as a colleague's would.
demo-cluster: setup
	@rm -rf build/demo-cluster
	$(BIN)/gabari add --workspace build/demo-cluster/owner --opensearch "" \
		--signs demo/signs.json --chapters demo/chapters --fragments demo/fragments
	$(BIN)/python deploy/node.py sh -ec ' \
		$(BIN)/gabari index --workspace build/demo-cluster/owner; \
		$(BIN)/gabari sweep --workspace build/demo-cluster/colleague river --top 5 --score overlap; \
		$(BIN)/gabari sweep --workspace build/demo-cluster/colleague river --top 5'

drill: setup-dev
	$(BIN)/pytest tests/drill.py

bench-cluster:
	$(MAKE) bench ONLY=cluster
