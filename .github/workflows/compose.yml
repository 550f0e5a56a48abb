name: Compose

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  compose:
    name: Build the image, and render under compose
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker compose up --build --detach --wait --scale worker=2
      - run: docker compose exec -T api renderhall doctor
      - run: docker compose exec -T api deploy/smoke-test.sh
      - name: Start again on the same volumes, behind https
        env:
          RENDERHALL_PUBLIC_URL: https://localhost
        run: |
          docker compose down
          docker compose --profile https up --detach --wait
          docker compose cp https:/https/caddy/pki/authorities/local/root.crt "$RUNNER_TEMP/root.crt"
          curl --fail --retry 5 --retry-all-errors --cacert "$RUNNER_TEMP/root.crt" https://localhost/readyz
          docker compose exec -T api renderhall accounts --json | jq --exit-status '.[0].usage.storedBytes > 0'
      - if: failure()
        run: docker compose --profile https logs --no-color
