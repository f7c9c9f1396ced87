# Copy .env.example to .env and fill it in first. See docs/administrator.md.
name: slopeasset

x-app: &app
  build: .
  restart: unless-stopped
  init: true
  # Any other setting of docs/settings.md may go in .env.
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://slopeasset@postgres/slopeasset
    PGPASSWORD: &database-password ${POSTGRES_PASSWORD:?set it in .env}
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis/0
    SLOPEASSET_SITE_URL: &site-url ${SLOPEASSET_SITE_URL:?set it in .env}
    SLOPEASSET_TIME_ZONE: ${SLOPEASSET_TIME_ZONE:?set it in .env}
    # Only the proxy can reach the web service: it publishes no port.
    SLOPEASSET_TRUSTED_PROXY: "*"
    SLOPEASSET_LOG_REQUESTS: "true"
  volumes:
    - data:/data
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-worker-health: &worker-health
  test: ["CMD-SHELL", "celery -A slopeasset inspect ping --timeout 10 --destination celery@$$(hostname)"]
  interval: 2m
  timeout: 30s
  start_period: 1m

services:
  migrate:
    <<: *app
    command: slopeasset migrate
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *app
    command: slopeasset serve --host 0.0.0.0 --port 8000
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      start_period: 1m

  # Scoring, imports and training. Add more with `--scale worker=N`.
  worker:
    <<: *app
    command: celery -A slopeasset worker --queues long --concurrency 2
    healthcheck: *worker-health

  # Notices and the periodic checks, which must never wait behind a long job.
  prompt-worker:
    <<: *app
    command: celery -A slopeasset worker --queues prompt --concurrency 2
    healthcheck: *worker-health

  beat:
    <<: *app
    command: celery -A slopeasset beat

  postgres:
    image: postgres:15
    restart: unless-stopped
    command: postgres -c shared_buffers=512MB
    shm_size: 256mb
    environment:
      POSTGRES_USER: slopeasset
      POSTGRES_PASSWORD: *database-password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "slopeasset"]
      interval: 5s

  # It keeps nothing: all waiting work is also a row in the database.
  redis:
    image: redis:7
    restart: unless-stopped
    command: ["redis-server", "--save", "", "--requirepass", "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep PONG"]
      interval: 5s

  proxy:
    image: caddy:2
    restart: unless-stopped
    command: sh /etc/caddy/proxy.sh
    environment:
      SLOPEASSET_SITE_URL: *site-url
      SLOPEASSET_TLS: ${SLOPEASSET_TLS:?set it in .env}
      SLOPEASSET_HTTPS_PORT: ${SLOPEASSET_HTTPS_PORT:-443}
    ports:
      - "${SLOPEASSET_HTTP_PORT:-80}:80"
      - "${SLOPEASSET_HTTPS_PORT:-443}:${SLOPEASSET_HTTPS_PORT:-443}"
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - ./proxy.sh:/etc/caddy/proxy.sh:ro
      - ./own-certificates:/own-certificates:ro
      - certificates:/data
    depends_on:
      web:
        condition: service_healthy

volumes:
  data:
  database:
  certificates:
