FROM mambaorg/micromamba:2.3.3 AS toolchain
USER root
COPY environment.yml /tmp/environment.yml
# Compose runs these servers from their own images. Postgres stays, for the pg_dump and pg_restore of a backup.
RUN grep -vE '^ *- (valkey-server|garage)' /tmp/environment.yml > /tmp/apps.yml \
  && micromamba create --yes --quiet --prefix /opt/toolchain --file /tmp/apps.yml \
  && rm -rf /opt/toolchain/include

# Debian brings setpriv and prlimit, which confine ffmpeg.
FROM debian:13.1-slim AS base
COPY --from=toolchain /opt/toolchain /opt/toolchain
ENV PATH=/opt/toolchain/bin:$PATH RENDERHALL_TOOLCHAIN=/opt/toolchain
WORKDIR /app

FROM base AS build
COPY package.json package-lock.json .npmrc ./
RUN npm ci
COPY . .
# Prisma's client names its CLI and TypeScript as optional peers, which only --omit=optional leaves out.
RUN npm run build && npm prune --omit=dev --omit=optional

FROM base
# A new volume takes its owner from the folder that it is first mounted on.
RUN useradd --uid 1000 --create-home renderhall \
  && install -d -o renderhall -g renderhall -m 700 /secrets /worker-secrets /scratch /s3 /https \
  && fc-cache \
  && ln -s /app/bin/renderhall.js /usr/local/bin/renderhall
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json LICENSE ./
COPY bin bin
COPY scripts scripts
COPY prisma/migrations prisma/migrations
COPY deploy deploy
COPY docs docs
COPY examples examples
USER 1000:1000
ENV NODE_ENV=production RENDERHALL_BIND=0.0.0.0 RENDERHALL_SCRATCH=/scratch RENDERHALL_SETTINGS=/secrets/settings.env
# The flags that the local stack gives the apps.
ENV NODE_OPTIONS="--max-semi-space-size=8" MALLOC_ARENA_MAX=1
EXPOSE 7420
CMD ["node", "--heap-growing-percent=20", "dist/apps/api/main.js"]
