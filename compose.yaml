# The server with its console, a durable Redis and the demo's agent. See docs/console.md.
name: ahc

x-agent-token: &agent-token
  AHC_AGENT_TOKEN: ${AHC_AGENT_TOKEN:?set it to a random text of 16 or more characters}

services:
  redis:
    image: redis:8
    command: [redis-server, --appendonly, "yes", --appendfsync, always]
    volumes: [redis:/data]
    # It has no password, so only the server can reach it.
    networks: [store]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s

  server:
    build: .
    command: serve manifests/demo/helpdesk.yaml --console --redis redis://redis:6379 --host 0.0.0.0 --port 8484 --allow-host server
    environment: *agent-token
    ports: ["127.0.0.1:8484:8484"]
    volumes: [server:/data]
    networks: [default, store]
    restart: unless-stopped
    depends_on:
      redis: {condition: service_healthy}

  agent:
    build: .
    command: demo --server http://server:8484
    environment: *agent-token
    init: true
    healthcheck: {disable: true}
    depends_on:
      server: {condition: service_healthy}

networks:
  store: {internal: true}

volumes:
  redis:
  server:
