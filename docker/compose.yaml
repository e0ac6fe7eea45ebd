# Longtake for a team, on one machine. docs/operate/docker.md is the manual.
name: longtake

x-container: &container
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: {max-size: 20m, max-file: "5"}

x-image: &image
  image: longtake-web
  pull_policy: never
  user: "10001:10001"

# A variable without a value is passed on from .env, if it is set there.
x-environment: &environment
  LONGTAKE_URL: ${LONGTAKE_URL:-http://localhost:8000}
  LONGTAKE_MEDIA: ${LONGTAKE_MEDIA:-/srv/longtake/media}
  LONGTAKE_BACKUPS: /srv/longtake/backups
  LONGTAKE_LOG: ${LONGTAKE_LOG:-json}
  LONGTAKE_POOLS:
  LONGTAKE_HSTS_SECONDS:
  LONGTAKE_METRICS_TOKEN:
  LONGTAKE_MODEL_URL:
  LONGTAKE_MODEL:
  LONGTAKE_MODEL_KEY:
  LONGTAKE_MODEL_FRAMES:
  LONGTAKE_MODEL_TIMEOUT:
  LONGTAKE_MODEL_TOKENS:
  LONGTAKE_SEGMENTER:
  LONGTAKE_PRETRAINED:
  LONGTAKE_QWEN_MODEL:
  LONGTAKE_QWEN_RECIPE:
  LONGTAKE_TORCHRUN:
  LONGTAKE_VLLM_URL:
  LONGTAKE_VLLM_KEY:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:
  AWS_SESSION_TOKEN:
  AWS_REGION:
  AWS_DEFAULT_REGION:
  AWS_ENDPOINT_URL:
  HF_ENDPOINT:
  HF_TOKEN:

x-volumes:
  - &secrets secrets:/srv/longtake/secrets:ro
  - &data data:/srv/longtake/data
  - &media ${LONGTAKE_MEDIA_FOLDER:-media}:/srv/longtake/media
  - &backups ${LONGTAKE_BACKUPS_FOLDER:-backups}:/srv/longtake/backups  # whichever starts first migrates
  - &videos ${LONGTAKE_VIDEOS_FOLDER:-./videos}:/videos:ro

x-worker: &worker
  <<: [*container, *image]
  init: true
  environment: *environment
  volumes: [*secrets, *data, *media, *backups, *videos]
  extra_hosts: ["host.docker.internal:host-gateway"]
  stop_grace_period: 30s
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  healthcheck:
    test: [CMD, longtake, health]
    interval: 60s
    timeout: 30s
    start_period: 60s

# The official images' own user, in the group that may read the passwords.
x-store: &store
  <<: *container
  user: "999:999"
  group_add: ["10001"]
  depends_on:
    secrets: {condition: service_completed_successfully}

services:
  secrets:
    <<: [*container, *image]
    build: {context: .., dockerfile: docker/Dockerfile, target: web}
    entrypoint: [make-secrets]
    restart: "no"
    network_mode: none
    volumes: ["secrets:/srv/longtake/secrets"]

  postgres:
    <<: *store
    image: postgres:17-trixie
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: longtake
      POSTGRES_PASSWORD_FILE: /srv/longtake/secrets/postgres
    volumes: [*secrets, "postgres:/var/lib/postgresql/data"]
    shm_size: 256m
    stop_grace_period: 60s
    healthcheck:
      # By TCP, on which the server that makes the database at the first start does not listen.
      test: [CMD, pg_isready, -q, -h, 127.0.0.1, -p, "5432", -U, longtake]
      interval: 5s
      start_period: 120s

  redis:
    <<: *store
    image: redis:7.4-bookworm
    # It keeps nothing: jobs are rows in the database, and lost messages are sent again.
    command: [redis-server, /srv/longtake/secrets/redis.conf, --port, "6379", --bind, 0.0.0.0, --save, ""]
    volumes: [*secrets]
    tmpfs: ["/data:mode=1777"]
    healthcheck:
      test:
        - CMD-SHELL
        - REDISCLI_AUTH=$$(cat /srv/longtake/secrets/redis) redis-cli -p 6379 ping | grep -qx PONG
      interval: 5s

  web:
    <<: *worker
    command: [serve, --web-only, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      LONGTAKE_BEHIND_NGINX: "1"
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8000/healthz"]
      interval: 10s
      timeout: 10s
      start_period: 10m  # it migrates first

  worker:
    <<: *worker
    command: [worker, quick, model]

  media:
    <<: *worker
    command: [worker, media]

  segment:
    <<: *worker
    command: [worker, segment]

  beat:
    <<: *worker
    command: [worker, scheduler]

  gpu:
    <<: *worker
    profiles: [gpu]
    image: longtake-gpu
    build: {context: .., dockerfile: docker/Dockerfile, target: gpu}
    command: [worker, gpu]
    volumes: [*secrets, *data, *media, *backups, "models:/srv/longtake/models"]
    shm_size: 16g  # ranks talk through it
    ulimits: {memlock: -1}
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

  nginx:
    <<: *container
    image: nginx:1.30-trixie
    user: "10001:10001"  # the owner of the media
    entrypoint: [nginx, -e, stderr, -c, /etc/longtake/nginx.conf]
    read_only: true
    tmpfs: ["/var/cache/nginx:mode=1777"]
    ports: ["${LONGTAKE_LISTEN:-127.0.0.1:8000}:8080"]
    volumes:
      - ./nginx/nginx.conf:/etc/longtake/nginx.conf:ro
      - ./nginx/http.conf:/etc/longtake/listen.conf:ro
      - ${LONGTAKE_MEDIA_FOLDER:-media}:/srv/longtake/media:ro
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8080/healthz"]
      interval: 10s
      timeout: 10s

volumes:
  secrets:
  postgres:
  data:
  media:
  backups:
  models:
