# One machine, on SQLite. The link to the set-up page is in "docker compose logs".
# On Ubuntu 24.04 and later, the host needs a sysctl first: see "In Docker" in docs/security.md.
name: proofmill

services:
  proofmill:
    build: {context: .., dockerfile: deploy/Dockerfile}
    restart: unless-stopped
    ports: ["127.0.0.1:8080:8080"]
    environment: [ANTHROPIC_API_KEY]
    volumes: ["data:/var/lib/proofmill"]
    init: true
    stop_grace_period: 30s # the config's drain, and 10s more
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
      # Bubblewrap needs no capability, but Docker's defaults forbid it to make
      # a user namespace, to mount in it, and to mount a /proc of its own.
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined

volumes:
  data:
