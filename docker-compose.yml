# docs/deploying.md says what to put in .env.
name: sadc

x-sadc: &sadc
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment:
    SADC_DATA_DIR: /data
    DATABASE_URL: ${DATABASE_URL:-postgres://sadc:${POSTGRES_PASSWORD}@postgres:5432/sadc}
    REDIS_URL: ${REDIS_URL:-redis://redis:6379/0}
    SADC_PUBLIC_URL: ${SADC_PUBLIC_URL:?Such as https://sadc.example.org}
    SADC_PROXIES: ${SADC_PROXIES:-1}
    # For Prometheus, which reads /metrics from inside the network.
    SADC_ALLOWED_HOSTS: web,${SADC_ALLOWED_HOSTS:-}
    SADC_LOG_LEVEL: ${SADC_LOG_LEVEL:-info}
  volumes:
    # Stays empty if SADC_S3_URL is set. The rest of /data is each container's own.
    - files:/data/files
    - hub-weights:/home/sadc/.cache
    - keras-weights:/home/sadc/.keras
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy
  healthcheck:
    test: [CMD-SHELL, "find /data/alive -mmin -1 | grep -q alive"]
    interval: 15s
    start_period: 60s

services:
  nginx:
    image: nginx:stable
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      HTTP_LISTEN: "80"
      HTTPS_LISTEN: "443"
      TLS_FOLDER: /tls
      WEB_SERVERS: server web:8000 max_fails=0;
      SADC_PUBLIC_URL: ${SADC_PUBLIC_URL}
    volumes:
      - ./deploy/nginx.conf.template:/etc/nginx/templates/default.conf.template:ro
      - ${TLS_FOLDER:?The folder that holds fullchain.pem and privkey.pem}:/tls:ro
    depends_on:
      web:
        condition: service_healthy
        # nginx looks up the web containers' addresses only when it starts.
        restart: true
    healthcheck:
      test: [CMD, curl, --fail, --silent, --insecure, "https://127.0.0.1:443/healthz"]
      interval: 15s

  web:
    <<: *sadc
    command: [sadc, web, --host, 0.0.0.0, --port, "8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=10)"]
      interval: 15s
      start_period: 60s

  worker:
    <<: *sadc
    command: [sadc, worker, --queues, "analysis,reels,conversion,inference"]

  trainer:
    <<: *sadc
    command: [sadc, worker, --queues, training]

  sweeper:
    <<: *sadc
    command: [sadc, sweeper]

  migrate:
    <<: *sadc
    command: [sadc, migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      disable: true

  postgres:
    image: postgres:15
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    shm_size: 256mb
    environment:
      POSTGRES_USER: sadc
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Make one with openssl rand -hex 24}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, sadc]
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7.0
    restart: unless-stopped
    # Nothing in it needs keeping: the sweeper sends lost messages again.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s

volumes:
  database:
  files:
  hub-weights:
  keras-weights:
