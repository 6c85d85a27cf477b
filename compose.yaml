# PostgreSQL, two services and three workers on one host. docs/deploy.md explains it.
# `docker compose config` accepts this file, but it has never been run.
#
#   POSTGRES_PASSWORD=… API_KEY=… GEMINI_API_KEY=… docker compose up --build
name: tallystick

x-tally: &tally
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  depends_on:
    database:
      condition: service_healthy
  # The image keeps TALLY_HOME and the workspace below /data.
  volumes:
    - data:/data

x-environment: &environment
  TALLY_DATABASE_URL: postgresql://tally@database/tally
  PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
  TALLY_MODEL: ${TALLY_MODEL:-}
  GEMINI_API_KEY: ${GEMINI_API_KEY:-}
  OPENAI_API_KEY: ${OPENAI_API_KEY:-}
  ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
  OPENROUTER_API_KEY: ${OPENROUTER_API_KEY:-}
  GROQ_API_KEY: ${GROQ_API_KEY:-}
  DEEPSEEK_API_KEY: ${DEEPSEEK_API_KEY:-}
  TAVILY_API_KEY: ${TAVILY_API_KEY:-}

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: tally
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tally]
      interval: 2s
      retries: 30

  service:
    <<: *tally
    environment:
      <<: *environment
      API_KEY: ${API_KEY:?choose the key that clients will send}
    ports:
      # Each replica takes a port of the range that is free.
      - {target: 8000, published: "8000-8001", host_ip: 127.0.0.1}
    deploy:
      replicas: 2

  worker:
    <<: *tally
    command: [worker, --metrics-port, "8000", --metrics-host, 0.0.0.0]
    environment: *environment
    healthcheck:
      disable: true
    deploy:
      replicas: 3

volumes:
  data:
  database:
