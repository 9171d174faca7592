# See docs/deploying.md. Settings go in .env, beside this file.
name: memory-admin

x-product: &product
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 60s
  env_file: .env
  environment:
    DATABASE_URL: postgres://memory_admin:${POSTGRES_PASSWORD:?set it in .env}@postgres/memory_admin
    REDIS_URL: redis://redis/0
    # A proxy on the host arrives from the network's gateway. Only the host's loopback and these services reach the port.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
  volumes:
    - home:/data/home
    - ledger:/data/ledger
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *product
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz', timeout=8)"]
      interval: 15s
      timeout: 10s
      start_period: 30s

  worker:
    <<: *product
    command: [worker]

  beat:
    <<: *product
    command: [beat]

  postgres:
    image: postgres:18
    restart: unless-stopped
    # By default, a statement that fails is logged with its values, which an erasure cannot reach.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse, -c, tcp_keepalives_idle=30]
    environment:
      POSTGRES_USER: memory_admin
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, memory_admin]
      interval: 5s
      retries: 12

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  home:
  ledger:
  postgres:
