# `docker compose up` needs no edits: every credential is generated on the first start. See docs/running.md.
name: renderhall

x-confined: &confined
  user: '1000:1000'
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  volumes: ['secrets:/secrets:ro']
  depends_on:
    secrets: { condition: service_completed_successfully }

x-app: &app
  <<: *confined
  build: .
  # Any setting may go in .env, and wins over the generated ones.
  env_file: [{ path: .env, required: false }]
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
    command: [node, --heap-growing-percent=10, --env-file=/secrets/settings.env, dist/apps/api/main.js]
    environment:
      PORT: ${PORT:-7420}
      RENDERHALL_BIND: 0.0.0.0
      RENDERHALL_API_KEY:
      RENDERHALL_OPERATOR_KEY:
      RENDERHALL_PUBLIC_URL:
    ports: ['${RENDERHALL_BIND:-127.0.0.1}:${PORT:-7420}:${PORT:-7420}']
    healthcheck:
      <<: *health
      test: [CMD, node, -e, "fetch('http://127.0.0.1:${PORT:-7420}/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]

  worker:
    <<: *app
    command: [node, --heap-growing-percent=10, --env-file=/secrets/settings.env, dist/apps/worker/main.js]
    # Unnamed, so that each replica has a scratch volume of its own.
    volumes: ['secrets:/secrets:ro', /scratch]
    healthcheck:
      <<: *health
      test: [CMD-SHELL, 'find /scratch/alive -newermt "30 seconds ago" | grep -q .']

  secrets:
    <<: *confined
    build: .
    restart: 'no'
    working_dir: /secrets
    command: [renderhall, compose, secrets]
    # Garage's image has no folder for its volume, so this mount is what gives the volume to our user.
    volumes: ['secrets:/secrets', 's3:/s3']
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
    shm_size: 256m
    volumes: ['secrets:/secrets:ro', 'postgres:/var/lib/postgresql']
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host=127.0.0.1, --username=renderhall, --dbname=postgres]

  valkey:
    <<: *confined
    image: valkey/valkey:9.1.2
    command: [valkey-server, /secrets/valkey.conf]
    healthcheck:
      <<: *health
      test: [CMD-SHELL, 'REDISCLI_AUTH=$$(cat /secrets/valkey-password) valkey-cli -e ping']

  s3:
    <<: *confined
    image: dxflrs/garage:v2.2.0
    working_dir: /s3
    environment:
      GARAGE_CONFIG_FILE: /secrets/garage.toml
      RUST_LOG: warn
    volumes: ['secrets:/secrets:ro', 's3:/s3']
    healthcheck:
      <<: *health
      test: [CMD, /garage, status]

volumes:
  secrets:
  postgres:
  s3:
