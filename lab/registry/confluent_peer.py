"""Confluent's own client as a peer: writes samples from a file, then prints the first EVICT decision as JSON."""
import json
import sys
import time
from pathlib import Path

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

brokers, url, samples_topic, schema_file, samples_file, decisions_topic = sys.argv[1:]
registry = SchemaRegistryClient({"url": url})

serialize = AvroSerializer(registry, Path(schema_file).read_text())
producer = Producer({"bootstrap.servers": brokers})
for line in Path(samples_file).read_text().splitlines():
    sample = json.loads(line)
    producer.produce(samples_topic, serialize(sample, SerializationContext(samples_topic, MessageField.VALUE)), sample["node"])
producer.flush(30)

deserialize = AvroDeserializer(registry)
consumer = Consumer({"bootstrap.servers": brokers, "group.id": "peer", "enable.auto.commit": False})
consumer.assign([TopicPartition(decisions_topic, 0, OFFSET_BEGINNING)])
deadline = time.monotonic() + 60
while time.monotonic() < deadline:
    message = consumer.poll(1)
    if message is not None and not message.error():
        decision = deserialize(message.value(), SerializationContext(decisions_topic, MessageField.VALUE))
        if decision["kind"] == "EVICT":
            print(json.dumps(decision))
            sys.exit(0)
sys.exit("no EVICT decision arrived")
