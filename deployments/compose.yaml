# Prefect server, PostgreSQL and one worker. Put POSTGRES_PASSWORD (letters and digits) and any
# CLIMOPS_* variables in deployments/.env, then: docker compose -f deployments/compose.yaml up -d --build
name: climops

x-climops: &climops
  build: ..  # each service gets an image name of its own, and they share every layer
  restart: unless-stopped
  init: true

services:
  postgres:
    image: postgres:15.18-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: prefect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deployments/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, prefect]
      interval: 5s
      retries: 24

  server:
    <<: *climops
    command: [prefect, server, start, --host, 0.0.0.0]
    environment:
      PREFECT_SERVER_DATABASE_CONNECTION_URL: postgresql+asyncpg://prefect:${POSTGRES_PASSWORD}@postgres/prefect
      PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED: "true"
      PREFECT_SERVER_UI_API_URL: http://127.0.0.1:4200/api
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /tmp/prefect-ui
    ports:
      - 127.0.0.1:4200:4200
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:4200/api/health').raise_for_status()"]
      interval: 10s
      retries: 30

  worker:
    <<: *climops
    command: [sh, deployments/worker.sh]
    env_file: .env
    environment:
      PREFECT_API_URL: http://server:4200/api
    volumes:
      - home:/data
    depends_on:
      server:
        condition: service_healthy

volumes:
  postgres:
  home:
