# Settings go in deploy/.env, which is optional. docs/deploy.md has the steps.
name: planharden

services:
  planharden:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        EXTRA: ${PLANHARDEN_EXTRA:-}
    env_file:
      - path: .env
        required: false
    environment:
      DATABASE_URL: postgresql://planharden:${POSTGRES_PASSWORD:-planharden}@postgres/planharden
      PLANHARDEN_DATA_DIR: /data
    ports:
      # For a reverse proxy or a tunnel on this machine, which also does the TLS.
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data
    networks: [default, database]
    depends_on:
      postgres:
        condition: service_healthy
    # Draining takes up to 35 seconds, and the default would kill it after 10.
    stop_grace_period: 40s
    restart: unless-stopped
    # Reaps the helpers that git leaves behind.
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: planharden
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-planharden}
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [database]
    healthcheck:
      # Over TCP: while it first sets itself up, Postgres answers on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, planharden]
      interval: 5s
      retries: 12
    restart: unless-stopped

networks:
  database:
    internal: true

volumes:
  data:
  postgres:
