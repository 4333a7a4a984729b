# Kafka, the four daemons, Prometheus and Grafana on one machine. See docs/operations.md.
name: sectorwire

x-daemon: &daemon
  image: sectorwire
  pull_policy: never
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 60s
  tmpfs: [/tmp]
  volumes: ["home:/data"]
  environment: &settings
    SECTORWIRE_KAFKA: kafka:19092
    SECTORWIRE_METRICS_PORT: "9470"
  depends_on:
    kafka: {condition: service_healthy}
  healthcheck:
    test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1', 9470); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
    interval: 30s
    start_period: 60s
  logging: &logs
    driver: local

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "localhost:19092"]
      interval: 15s
      timeout: 15s
      retries: 10
    logging: *logs

  poll:
    <<: *daemon
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [poll]

  tag:
    <<: *daemon
    command: [tag]

  rebuild:
    <<: *daemon
    command: [rebuild, --every, 6h, --wait]

  serve:
    <<: *daemon
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:8080:8080"]
    environment:
      <<: *settings
      SECTORWIRE_CONSOLE_TOKEN: ${SECTORWIRE_CONSOLE_TOKEN:?choose a token for the console}

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    command: [--config.file=/etc/prometheus/compose.yml, --storage.tsdb.path=/prometheus, --storage.tsdb.retention.time=90d]
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    logging: *logs

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for Grafana}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/sectorwire.json
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    logging: *logs

volumes:
  home:
  kafka:
  prometheus:
  grafana:
