# node deploy/secrets.mjs && docker compose -f deploy/compose.yaml up -d --build
name: lookglass

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]

services:
  gateway:
    <<: *service
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    ports: ["127.0.0.1:${GATEWAY_PORT:-8090}:8090"]
    environment:
      LOOKGLASS_GATEWAY_TOKENS: ${GATEWAY_TOKENS:?run node deploy/secrets.mjs}
      LOOKGLASS_GATEWAY_HOSTS: ${GATEWAY_HOSTS:-}
      LOOKGLASS_STORE: valkey://:${VALKEY_PASSWORD:?run node deploy/secrets.mjs}@valkey:6379
      LOOKGLASS_SEARXNG_URL: http://searxng:8080
      LOOKGLASS_READERS: direct,crawl4ai
      LOOKGLASS_CRAWL4AI_URL: http://crawl4ai:11235
      LOOKGLASS_CRAWL4AI_TOKEN: ${CRAWL4AI_TOKEN:?run node deploy/secrets.mjs}
    # One network per service, so that the browser, which opens untrusted pages, cannot reach the store.
    networks: [store, search, reader]
    # No health condition: the gateway keeps serving if one of them is down.
    depends_on: [valkey, searxng, crawl4ai]
    cap_drop: [ALL]
    read_only: true
    init: true
    # Longer than a call's deadline, so that the calls in flight finish.
    stop_grace_period: 25s

  valkey:
    <<: *service
    image: docker.io/valkey/valkey:9-alpine
    # volatile-ttl evicts what would expire first: the cache, before the sources.
    command: >-
      valkey-server --requirepass ${VALKEY_PASSWORD}
      --maxmemory ${VALKEY_MEMORY:-1gb} --maxmemory-policy volatile-ttl --appendonly yes
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD}
    volumes: ["valkey:/data"]
    networks: [store]
    healthcheck:
      test: ["CMD-SHELL", "valkey-cli ping | grep -q PONG"]
      interval: 15s
      timeout: 5s

  searxng:
    <<: *service
    # Its engines break as sites change, so it has no stable release to pin to.
    image: docker.io/searxng/searxng:${SEARXNG_VERSION:-latest}
    environment:
      SEARXNG_SECRET: ${SEARXNG_SECRET:?run node deploy/secrets.mjs}
      # Otherwise its entry point tries to change the owner of the mounted file.
      FORCE_OWNERSHIP: "false"
    volumes: ["./searxng.yml:/etc/searxng/settings.yml:ro,z"]
    networks: [search]
    healthcheck:
      test:
        - CMD
        - /usr/local/searxng/.venv/bin/python
        - -c
        - import urllib.request; urllib.request.urlopen('http://127.0.0.1:8080/healthz')
      interval: 15s
      timeout: 10s
      start_period: 30s

  crawl4ai:
    <<: *service
    image: docker.io/unclecode/crawl4ai:${CRAWL4AI_VERSION:-0.9.2}
    environment:
      # Without a token it listens only on its own loopback.
      CRAWL4AI_API_TOKEN: ${CRAWL4AI_TOKEN}
    networks: [reader]
    cap_drop: [ALL]
    shm_size: 1gb
    mem_limit: 4gb
    healthcheck:
      test: ["CMD", "curl", "-fsS", "http://127.0.0.1:11235/health"]
      interval: 30s
      timeout: 10s
      start_period: 60s

networks:
  store:
    internal: true
  search:
  reader:

volumes:
  valkey:
