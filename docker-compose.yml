# `docker compose up` needs no edits: every credential is generated on the first start. See docs/deploying.md.
name: renderhall

x-confined: &confined
  user: '1000:1000'
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  mem_limit: 1g
  pids_limit: 1024
  logging: { driver: local }
  volumes: ['secrets:/secrets:ro']
  depends_on:
    secrets: { condition: service_completed_successfully }

x-app: &app
  <<: *confined
  build: .
  # Any setting may go in .env, and wins over the generated ones.
  env_file: [{ path: .env, required: false }]
  environment: &settings
    PORT: ${PORT:-7420}
    RENDERHALL_PUBLIC_URL:
  read_only: true
  tmpfs: ['/tmp:size=256m']
  # Files that settings name, such as RENDERHALL_MODELS=config/models.json. Each replica has a scratch volume of its own.
  volumes: ['secrets:/secrets:ro', './config:/app/config:ro', /scratch]
  # A worker hands its steps back at once, and the API gives transfers 8 s.
  stop_grace_period: 30s
  depends_on:
    setup: { condition: service_completed_successfully }

x-health: &health
  interval: 5s
  timeout: 10s
  retries: 6
  start_period: 60s

services:
  api:
    <<: *app
    command: [node, --heap-growing-percent=20, --env-file=/secrets/settings.env, dist/apps/api/main.js]
    environment:
      <<: *settings
      RENDERHALL_BIND: 0.0.0.0
      RENDERHALL_API_KEY:
      RENDERHALL_OPERATOR_KEY:
    mem_limit: 2g
    ports: ['${RENDERHALL_BIND:-127.0.0.1}:${PORT:-7420}:${PORT:-7420}']
    healthcheck:
      <<: *health
      test: [CMD, node, -e, "fetch('http://127.0.0.1:${PORT:-7420}/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]

  worker:
    <<: *app
    command: [node, --heap-growing-percent=20, --env-file=/worker-secrets/settings.env, dist/apps/worker/main.js]
    # It decodes callers' files, so it gets only the secrets that it needs, and neither key from .env.
    environment:
      <<: *settings
      RENDERHALL_SETTINGS: /worker-secrets/settings.env
      RENDERHALL_API_KEY: ''
      RENDERHALL_OPERATOR_KEY: ''
    volumes: ['worker-secrets:/worker-secrets:ro', './config:/app/config:ro', /scratch]
    mem_limit: ${RENDERHALL_WORKER_MEMORY:-16g}
    # With 0 it may use every core, but it gives way to the other services.
    cpus: ${RENDERHALL_WORKER_CPUS:-0}
    cpu_shares: 256
    pids_limit: 16384
    healthcheck:
      <<: *health
      test: [CMD-SHELL, 'find /scratch/alive -newermt "30 seconds ago" | grep -q .']

  secrets:
    <<: *confined
    build: .
    restart: 'no'
    working_dir: /secrets
    command: [renderhall, compose, secrets]
    read_only: true
    # The other images have no folder of our user's for their volumes, so these mounts are what gives them to it.
    volumes: ['secrets:/secrets', 'worker-secrets:/worker-secrets', 's3:/s3', 'https:/https']
    depends_on: {}

  setup:
    <<: *app
    restart: 'no'
    working_dir: /secrets
    command: [node, --env-file=/secrets/settings.env, /app/dist/apps/cli/main.js, compose, setup]
    depends_on:
      postgres: { condition: service_healthy }
      valkey: { condition: service_healthy }
      s3: { condition: service_healthy }

  postgres:
    <<: *confined
    image: postgres:18.4
    command: [postgres, --max_connections=300]
    environment:
      POSTGRES_USER: renderhall
      POSTGRES_DB: postgres
      POSTGRES_PASSWORD_FILE: /secrets/postgres-password
      POSTGRES_INITDB_ARGS: --auth-host=scram-sha-256 --locale-provider=builtin --builtin-locale=C.UTF-8
    mem_limit: 4g
    shm_size: 256m
    stop_grace_period: 60s
    volumes: ['secrets:/secrets:ro', 'postgres:/var/lib/postgresql']
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host=127.0.0.1, --username=renderhall, --dbname=postgres]

  valkey:
    <<: *confined
    image: valkey/valkey:9.1.2
    command: [valkey-server, /secrets/valkey.conf]
    read_only: true
    healthcheck:
      <<: *health
      test: [CMD-SHELL, 'REDISCLI_AUTH=$$(cat /secrets/valkey-password) valkey-cli -e ping']

  s3:
    <<: *confined
    image: dxflrs/garage:v2.2.0
    command: [/garage, server]
    working_dir: /s3
    read_only: true
    mem_limit: 2g
    stop_grace_period: 30s
    environment:
      GARAGE_CONFIG_FILE: /secrets/garage.toml
      RUST_LOG: warn
    volumes: ['secrets:/secrets:ro', 's3:/s3']
    healthcheck:
      <<: *health
      test: [CMD, /garage, status]

  # Gets a certificate for RENDERHALL_PUBLIC_URL, and serves the API there.
  https:
    <<: *confined
    profiles: [https]
    image: caddy:2.10.2-alpine
    # Its program carries this capability, and cannot start without it.
    cap_add: [NET_BIND_SERVICE]
    environment:
      PORT: ${PORT:-7420}
      RENDERHALL_PUBLIC_URL: ${RENDERHALL_PUBLIC_URL:-https://localhost}
      XDG_DATA_HOME: /https
      XDG_CONFIG_HOME: /https
    read_only: true
    ports: ['80:80', '443:443']
    volumes: ['./deploy/Caddyfile:/etc/caddy/Caddyfile:ro', 'https:/https']
    healthcheck:
      <<: *health
      test: [CMD, nc, -z, 127.0.0.1, '443']

  # Neural voices. Set RENDERHALL_SPEECH_URL=http://speech:8880/v1 in .env.
  speech:
    <<: *confined
    profiles: [speech]
    build: { context: 'https://github.com/remsky/Kokoro-FastAPI.git#v0.2.4', dockerfile: docker/cpu/Dockerfile }
    mem_limit: 6g
    volumes: []
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, 'http://127.0.0.1:8880/health']
      start_period: 180s

volumes:
  https:
  secrets:
  worker-secrets:
  postgres:
  s3:
