"""A librdkafka consumer at its defaults, whose work fails while a file exists. It ends with its standard input.

The file holds the lowest partition on which the work still fails.
"""

import argparse
import collections
import os
import pathlib
import sys
import threading
import time

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("brokers")
parser.add_argument("group")
parser.add_argument("topic")
parser.add_argument("client")
parser.add_argument("--switch", type=pathlib.Path, help="the file")
parser.add_argument("--only-bad", action="store_true", help="fail only on a record with the value 'bad record'")
parser.add_argument("--then", choices=["pause", "block", "crash", "crawl"], default="pause", help="what it does when the work fails")
parser.add_argument("--batch", type=int, default=1, help="records that it finishes at once")
parser.add_argument("--forward", help="write each record to the same partition of this topic")
parser.add_argument("--crashed", action="store_true")
args = parser.parse_args()

held = collections.defaultdict(collections.deque)
sent = {}  # by partition: whether the record at its head has been delivered
producer = Producer({"bootstrap.servers": args.brokers}) if args.forward else None


def fails(record):
    try:
        broken = args.switch and record.partition() >= int(args.switch.read_text() or 0)
    except FileNotFoundError:
        return False
    return broken and (not args.only_bad or record.value() == b"bad record")


def forward(record):
    partition = record.partition()
    if partition not in sent:
        sent[partition] = False
        producer.produce(args.forward, record.value(), partition=partition,
                         on_delivery=lambda error, _: sent.pop(partition) if error else sent.update({partition: True}))
    producer.poll(0.05)
    return sent.get(partition) and sent.pop(partition)


def work(record):
    """Reports whether the record is done."""
    if producer is not None:
        return forward(record)
    if not fails(record):
        return True
    if args.then == "crash":  # without a word to Kafka
        os.execv(sys.executable, [sys.executable, *sys.argv, *([] if args.crashed else ["--crashed"])])
    if args.then == "crawl":
        time.sleep(4)
    while args.then == "block" and fails(record):  # it does not poll meanwhile
        time.sleep(1)
    return args.then != "pause"


threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
time.sleep(15 if args.crashed else 0)
consumer = Consumer({
    "bootstrap.servers": args.brokers,
    "group.id": args.group,
    "client.id": args.client,
    "auto.offset.reset": "earliest",
    "enable.auto.offset.store": False,
})
consumer.subscribe([args.topic], on_revoke=lambda *_: held.clear())
while True:
    for record in consumer.consume(1000, 1):
        if record.error():
            print(record.error(), file=sys.stderr)
        else:
            held[record.partition()].append(record)
    for partition, queue in sorted(held.items()):
        polled = time.monotonic()
        while queue and time.monotonic() - polled < 1 and work(queue[0]):
            offset = queue.popleft().offset() + 1
            try:
                if offset % args.batch == 0:
                    consumer.store_offsets(offsets=[TopicPartition(args.topic, partition, offset)])
            except KafkaException as evicted:
                print(evicted, file=sys.stderr)
