# SHAPED_TOKEN=... docker compose -f deploy/compose.yaml up
name: shaped
services:
  shaped:
    build: {context: .., dockerfile: deploy/Dockerfile}
    image: shaped
    # The limits add up to less than mem_limit: see docs/operations.md.
    command: [serve, --threads=2, --max-body=1G, --max-in-flight=1G, --max-memory=512M, --max-connections=1024]
    environment:
      SHAPED_TOKEN: ${SHAPED_TOKEN:?choose a token for clients to send}
    ports: ["127.0.0.1:8719:8719"]
    mem_limit: 4g
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 1m
    restart: unless-stopped
