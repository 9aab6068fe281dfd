# docs/deploying.md says how to use this.
name: xvad

x-xvad: &xvad
  image: xvad
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    XVAD_URL: https://${XVAD_HOST:?Set it in docker/.env}
    DATABASE_URL: postgres://xvad:${POSTGRES_PASSWORD:?Set it in docker/.env}@postgres/xvad
    REDIS_URL: redis://redis:6379/0
  # The portal and the workers share the footage and the encryption key through `data`.
  volumes: ["data:/data", "cache:/cache"]
  logging: &logging
    driver: local

x-worker: &worker
  <<: *xvad
  pull_policy: never # `web` builds the image, as Compose fails when several services build one tag
  command: [worker]
  depends_on:
    web: { condition: service_healthy }
  healthcheck:
    test: [CMD, xvad, worker, --check]
    interval: 60s
    timeout: 30s
    start_period: 60s

services:
  web:
    <<: *xvad
    build: { context: .., dockerfile: docker/Dockerfile }
    pull_policy: build
    command: [serve, --host, 0.0.0.0, --no-worker]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://localhost:8000/healthz')"]
      interval: 15s
      timeout: 10s
      start_period: 120s

  worker: *worker

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: xvad
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in docker/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the server that first sets up the volume doesn't answer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, xvad]
      interval: 5s
      start_period: 60s
    logging: *logging

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # it holds nothing that the database doesn't
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    logging: *logging

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      XVAD_HOST: ${XVAD_HOST:?Set it in docker/.env}
      XVAD_TLS: ${XVAD_TLS:-}
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    depends_on:
      web: { condition: service_healthy }
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:2019/config/"]
      interval: 30s
    logging: *logging

volumes: { data: {}, cache: {}, postgres: {}, certificates: {} }
