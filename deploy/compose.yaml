# Untested: these containers have not been run.
#
#   docker compose -f deploy/compose.yaml run --rm monitor site add https://forum.example/
#   docker compose -f deploy/compose.yaml up --detach
name: sentinel

services:
  # It has no password, so it publishes no port and is alone on an internal network.
  mongo:
    image: mongo:8
    restart: unless-stopped
    networks: [store]
    volumes: [mongo:/data/db]
    healthcheck:
      test: [CMD, mongosh, --quiet, --eval, "db.runCommand('ping')"]
      interval: 10s

  monitor:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [crawl, monitor]
    environment:
      SENTINEL_STORE: mongodb://mongo/sentinel
    depends_on:
      mongo:
        condition: service_healthy
    restart: unless-stopped
    # Reaps the browser's processes.
    init: true
    stop_grace_period: 2m
    networks: [default, store]

networks:
  store:
    internal: true

volumes:
  mongo:
