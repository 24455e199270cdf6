# docker compose -f deploy/compose.yaml -f deploy/compose.tor.yaml up -d --build
services:
  gateway:
    environment:
      LOOKGLASS_PROXY: socks5://tor:9050
      LOOKGLASS_ISOLATE_SITES: "true"
      LOOKGLASS_SEARXNG_PROXIED: "true"
      LOOKGLASS_TIMEOUT: "45000"
      LOOKGLASS_READERS: direct
      LOOKGLASS_CRAWL4AI_URL: !reset null
      LOOKGLASS_CRAWL4AI_TOKEN: !reset null
    # A port cannot be published from internal networks alone.
    networks: !override [store, search, ingress]
    depends_on: !override [valkey, searxng, tor]
    stop_grace_period: 50s

  searxng:
    volumes: ["./searxng.tor.yml:/etc/searxng/settings.yml:ro,z"]
    depends_on:
      tor:
        condition: service_healthy

  # The Crawl4AI server ignores any configured proxy and connects directly, so it cannot use Tor.
  crawl4ai: !reset null

  tor:
    build:
      context: tor
    restart: unless-stopped
    security_opt: ["no-new-privileges:true"]
    cap_drop: [ALL]
    volumes: ["tor:/var/lib/tor"]
    networks: [search, egress]

networks:
  # Tor is then SearXNG's only route to the internet.
  search:
    internal: true
  reader: !reset null
  ingress:
  egress:

volumes:
  tor:
