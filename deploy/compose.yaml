# Three OpenSearch nodes behind one proxy. Start it with deploy/up, which makes the secrets first.
name: gabari

x-node: &node
  image: opensearchproject/opensearch:${GABARI_OPENSEARCH_VERSION:-3.5.0}
  restart: unless-stopped
  environment:
    cluster.name: gabari
    discovery.seed_hosts: node1,node2,node3
    cluster.initial_cluster_manager_nodes: node1,node2,node3
    # A sweep has a term for each of the chapter's shingles.
    indices.query.bool.max_clause_count: "1000000"
    # The image would keep the slowest queries, with their text, for a week.
    search.insights.top_queries.latency.enabled: "false"
    search.insights.top_queries.cpu.enabled: "false"
    search.insights.top_queries.memory.enabled: "false"
    # A colleague's decision must not bring an index into being.
    action.auto_create_index: "-*.decisions*,+*"
    OPENSEARCH_JAVA_OPTS: -Xms${GABARI_HEAP:-1g} -Xmx${GABARI_HEAP:-1g}
    # The proxy does TLS and passwords, and nothing else can reach the nodes.
    DISABLE_SECURITY_PLUGIN: "true"
    DISABLE_INSTALL_DEMO_CONFIG: "true"
  ulimits:
    nofile: 65536
  networks: [nodes]
  healthcheck:
    test: [CMD, curl, -fs, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"]
    interval: 10s
    timeout: 10s
    retries: 6
    start_period: 3m

services:
  node1:
    <<: *node
    hostname: node1
    volumes: [node1:/usr/share/opensearch/data]
  node2:
    <<: *node
    hostname: node2
    volumes: [node2:/usr/share/opensearch/data]
  node3:
    <<: *node
    hostname: node3
    volumes: [node3:/usr/share/opensearch/data]

  proxy:
    image: nginx:1.30-alpine
    restart: unless-stopped
    depends_on:
      node1: {condition: service_healthy}
      node2: {condition: service_healthy}
      node3: {condition: service_healthy}
    ports: ["${GABARI_BIND:-127.0.0.1}:${GABARI_PORT:-9200}:9200"]
    networks: [nodes, outside]
    volumes:
      - ./proxy/nginx.conf:/etc/nginx/nginx.conf:ro
      - ./proxy/listen.conf:/etc/nginx/listen.conf:ro
      - ./proxy/nodes.conf:/etc/nginx/nodes.conf:ro
    secrets:
      - {source: certificate, target: /etc/nginx/secrets/certificate.pem}
      - {source: key, target: /etc/nginx/secrets/key.pem}
      - {source: users, target: /etc/nginx/secrets/users}
    healthcheck:
      test: [CMD-SHELL, "curl -ks -o /dev/null -w '%{http_code}' https://127.0.0.1:9200 | grep -q 401"]
      interval: 10s
      timeout: 5s

  # docker compose -f deploy/compose.yaml run --rm gabari export --all -o queue.html
  gabari:
    profiles: [cli]
    build: {context: .., dockerfile: deploy/Dockerfile}
    environment:
      GABARI_OPENSEARCH: https://proxy:9200
      GABARI_OPENSEARCH_CA: /run/secrets/certificate
      GABARI_OPENSEARCH_USER:
      GABARI_OPENSEARCH_PASSWORD:
    secrets: [certificate]
    networks: [outside]
    # Files are read from and written to this folder of the host, as the user who ran deploy/up.
    user: ${GABARI_RUN_AS:-1000:1000}
    volumes: ["${GABARI_FILES:-./files}:/files"]

networks:
  nodes:
    internal: true
    # Without an address on this bridge, the host's own users cannot go round the proxy either.
    driver_opts: {com.docker.network.bridge.inhibit_ipv4: "true"}
  outside:

volumes:
  node1:
  node2:
  node3:

secrets:
  certificate: {file: secrets/certificate.pem}
  key: {file: secrets/key.pem}
  users: {file: secrets/users}
