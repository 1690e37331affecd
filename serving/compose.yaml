# After `manet export`:  docker compose -f serving/compose.yaml up --build
# With Prometheus on port 9090, add:  --profile monitoring
name: manet

services:
  manet:
    build:
      context: ..
      dockerfile: serving/Dockerfile
    init: true  # as process 1 the server would ignore SIGTERM
    restart: unless-stopped
    ports:  # loopback only: the server has no authentication
      - 127.0.0.1:8500:8500
      - 127.0.0.1:8501:8501
    volumes:  # over the image's copies, so that new versions and configs take effect
      - ../saved_models/manet:/models/manet:ro
      - .:/config:ro

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
