# Settings come from docker/.env: see docs/deployment.md.
name: toponymist

x-app: &app
  image: toponymist:local
  # Never a stranger's image of the same name.
  pull_policy: never
  build: {context: .., dockerfile: docker/Dockerfile}
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging {driver: local} # which rotates, unlike the default
  env_file: [{path: .env, required: false}]
  environment:
    DATABASE_URL: postgres://toponymist:${POSTGRES_PASSWORD:?put one in docker/.env}@postgres/toponymist
    CELERY_BROKER_URL: redis://:${REDIS_PASSWORD:?put one in docker/.env}@redis/0
    TOPONYMIST_URL: ${TOPONYMIST_URL:-http://127.0.0.1:${TOPONYMIST_PORT:-8000}}
  volumes: ["home:/data", "files:/files", "backups:/backups"]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  # Its health check is the image's.
  web:
    <<: *app
    command: [toponymist, serve, --host, 0.0.0.0, --no-worker, --no-demo]
    ports: ["127.0.0.1:${TOPONYMIST_PORT:-8000}:8000"]

  worker:
    <<: *app
    image: toponymist-worker:local
    command: [toponymist, worker]
    healthcheck:
      test: [CMD, toponymist, worker, --check]
      interval: 1m
      timeout: 30s
      start_period: 1m

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    logging: *logging
    shm_size: 256mb
    command:
      - postgres
      # An error's detail and its statement would put posts in the log.
      - --log_error_verbosity=terse
      - --log_min_error_statement=panic
      # A machine that vanishes in mid-transaction keeps its locks for a minute, not for two hours.
      - --tcp_keepalives_idle=30
      - --tcp_keepalives_interval=10
      - --tcp_keepalives_count=3
    environment:
      POSTGRES_USER: toponymist
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put one in docker/.env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, as the server that sets up a new volume listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, toponymist]
      interval: 5s
      start_period: 1m

  # It only wakes the workers, so it keeps nothing.
  redis:
    image: redis:7-bookworm
    restart: unless-stopped
    logging: *logging
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?put one in docker/.env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?put one in docker/.env}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

volumes:
  home:
  files:
  backups:
  database:
