# Kafka, a schema registry, the three services and the fleet page, playing the bundled recording against a pretend cluster.
# Build the images first: ./mvnw -Dquick -DskipTests -Pimages package
name: spillway

x-service: &service
  read_only: true
  tmpfs: ["/tmp:exec"]
  environment:
    SPILLWAY_BOOTSTRAP_SERVERS: kafka:19092
    SPILLWAY_SCHEMA_REGISTRY: http://registry:8081
    SPILLWAY_HTTP: 0.0.0.0:8480
  volumes:
    - ./cli/src/main/resources/dev/spillway/cli/demo/numa-leak.tar.gz:/demo/numa-leak.tar.gz:ro
    - ./k8s/compose/pods.json:/demo/pods.json:ro
  depends_on:
    topics: {condition: service_completed_successfully}
    registry: {condition: service_healthy}

x-ready: &ready
  test: [CMD, bash, -c, 'exec 3<>/dev/tcp/127.0.0.1/8480; printf "GET /readyz HTTP/1.0\r\n\r\n" >&3; read -r _ status _ <&3; [ "$$status" = 200 ]']
  interval: 5s
  start_period: 30m

services:
  kafka:
    image: apache/kafka:4.1.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://localhost:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 5s
      timeout: 15s
      retries: 30

  registry:
    image: confluentinc/cp-schema-registry:8.0.0
    ports: ["127.0.0.1:8081:8081"]
    environment:
      SCHEMA_REGISTRY_HOST_NAME: registry
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: kafka:19092
      SCHEMA_REGISTRY_KAFKASTORE_TOPIC_REPLICATION_FACTOR: 1
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/8081"]
      interval: 5s
      retries: 60
    depends_on:
      kafka: {condition: service_healthy}

  topics:
    image: spillway-cli:0.1.0
    command: [topics, "--bootstrap-servers=kafka:19092", --partitions=1]
    depends_on:
      kafka: {condition: service_healthy}

  collector:
    <<: *service
    image: spillway-collector:0.1.0
    command: [--trace=/demo/numa-leak.tar.gz, --pods=/demo/pods.json]
    # The recording plays once, and a decision that waits for 30 s is too old to act on.
    depends_on:
      ranker: {condition: service_healthy}
      actuator: {condition: service_healthy}

  ranker:
    <<: *service
    image: spillway-ranker:0.1.0
    healthcheck: *ready

  actuator:
    <<: *service
    image: spillway-actuator:0.1.0
    command: [--pretend-cluster=/demo/pods.json, --enforce]
    healthcheck: *ready

  ui:
    <<: *service
    image: spillway-cli:0.1.0
    command: [ui, --actuator-enforces=true]
    ports: ["127.0.0.1:8480:8480"]
