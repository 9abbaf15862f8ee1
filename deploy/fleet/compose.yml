# An intake and three workers, which share Postgres and Redis and no disk.
# On Ubuntu 24.04 and later, the host needs a sysctl first: see "In Docker" in docs/security.md.
name: proofmill-fleet

x-proofmill: &proofmill
  build: {context: ../.., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}
  volumes: ["./config:/etc/proofmill:ro"]
  environment:
    PGPASSWORD: ${POSTGRES_PASSWORD:?set a password for the database}
    PROOFMILL_CONFIG: /etc/proofmill/config.yml
    PROOFMILL_LOG_FORMAT: json
    PROOFMILL_METRICS: :9090
  init: true
  stop_grace_period: 30s # the config's drain, and 10s more
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]

services:
  # It runs nothing from a repository, so it keeps Docker's own confinement.
  intake:
    <<: *proofmill
    command: [serve, --role, intake]
    ports: ["127.0.0.1:8080:8080"]
    security_opt: ["no-new-privileges:true"]

  worker:
    <<: *proofmill
    command: [serve, --role, worker]
    deploy: {replicas: 3}
    security_opt:
      - no-new-privileges:true
      # Bubblewrap needs no capability, but Docker's defaults forbid it to make
      # a user namespace, to mount in it, and to mount a /proc of its own.
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: proofmill
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set a password for the database}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, proofmill]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  postgres:
