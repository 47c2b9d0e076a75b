# One broker, the workers and the service, on one machine. See docs/kafka.md.
name: memweir

x-memweir: &memweir
  build: .
  init: true
  restart: unless-stopped
  environment:
    MEMWEIR_KAFKA: kafka:19092
  # The workers and the service share a data directory, so a departed worker's replicas get deleted.
  volumes:
    - data:/data
    - cache:/cache
  depends_on:
    kafka:
      condition: service_healthy
  stop_grace_period: 40s

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports:
      - 127.0.0.1:9092:9092
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      # With no replica, only a flush keeps an acknowledged message through a power cut.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 15s
      start_period: 60s

  worker:
    <<: *memweir
    command: [worker, --health-file, /tmp/healthy]
    deploy:
      replicas: 2
    healthcheck:
      test: [CMD-SHELL, find /tmp/healthy -mmin -1 | grep -q .]
      interval: 15s
      start_period: 90s

  service: &service
    <<: *memweir
    # It holds every user, unless PARTITIONS names some.
    command: [serve, --host, 0.0.0.0, --partitions, "${PARTITIONS:-all}", --advertise, "http://service:8765"]
    ports:
      - 127.0.0.1:8765:8765
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8765/healthz')"]
      interval: 15s
      timeout: 10s
      start_period: 5m

  # PARTITIONS=0-2 docker compose --profile divided up. Either server answers for every user.
  service-2:
    <<: *service
    profiles: [divided]
    command: [serve, --host, 0.0.0.0, --partitions, 3-5, --advertise, "http://service-2:8765"]
    ports:
      - 127.0.0.1:8766:8765
    volumes:
      - data-2:/data
      - cache:/cache

volumes:
  kafka:
  data:
  data-2:
  cache:
