# The secret key comes from SEARXNG_SECRET.
use_default_settings: true
server:
  # Only the gateway can reach it, and the limiter would allow it only four searches an hour.
  limiter: false
  public_instance: false
search:
  formats: [html, json]
