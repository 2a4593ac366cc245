"""A librdkafka consumer with the habits that its options give it, and otherwise at its defaults.

A line on standard input sets off its fault. At the end of standard input it commits and leaves its group.
"""

import argparse
import collections
import random
import sys
import threading
import time

from confluent_kafka import Consumer, TopicPartition

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("brokers")
parser.add_argument("group")
parser.add_argument("topic")
parser.add_argument("--set", action="append", default=[], help="a librdkafka property, as key=value")
parser.add_argument("--assign", type=int, help="read this partition only, without joining")
parser.add_argument("--delay", type=float, default=0, help="seconds that a record must be old")
parser.add_argument("--rate", type=float, help="records a second, at most")
parser.add_argument("--in-order", action="store_true", help="finish a partition before the next")
parser.add_argument("--limit", type=int, help="stop processing at this offset")
parser.add_argument("--run-every", type=float, help="run for 15 s, once in so many seconds")
parser.add_argument("--commit", choices=["auto", "last", "never", "minute", "thousand"], default="auto")
parser.add_argument("--fault", choices=["hang", "partition", "evicted", "slow", "late"], default="hang")
args = parser.parse_args()

broken, closing = threading.Event(), threading.Event()


def follow_input():
    for _ in sys.stdin:
        broken.set()
    closing.set()


def suffers(fault):
    return broken.is_set() and args.fault == fault


def next_due(held):
    """Takes the record to process now from those held for each partition, if there is one."""
    if suffers("hang") or suffers("evicted"):
        return None
    due = (time.time() - (300 if suffers("late") else args.delay)) * 1000
    heads = [
        queue[0]
        for partition, queue in held.items()
        if queue and queue[0].timestamp()[1] <= due and queue[0].offset() != args.limit and not (suffers("partition") and partition == 1)
    ]
    if not heads:
        return None
    first = min(heads, key=lambda record: record.partition() if args.in_order else record.timestamp()[1])
    return held[first.partition()].popleft()


def run(until):
    consumer = Consumer({
        "bootstrap.servers": args.brokers,
        "group.id": args.group,
        "enable.auto.commit": args.commit in ("auto", "last"),
        "enable.auto.offset.store": False,
        **dict(pair.split("=", 1) for pair in args.set),
    })
    held = collections.defaultdict(collections.deque)
    if args.assign is None:
        consumer.subscribe([args.topic], on_revoke=lambda *_: held.clear())
    else:
        consumer.assign([TopicPartition(args.topic, args.assign)])

    uncommitted, flushed, ready = 0, time.monotonic(), 0
    while not closing.is_set() and time.monotonic() < until:
        for record in consumer.consume(1000, 0.25):
            if record.error():
                print(record.error(), file=sys.stderr)
            else:
                held[record.partition()].append(record)
        if suffers("evicted") and any(held.values()):
            closing.wait(random.uniform(12, 20))  # a fixed time could keep step with the scrapes
            held.clear()

        rate = 2 if suffers("slow") else args.rate
        ready = max(ready, time.monotonic() - 1)
        while ready <= time.monotonic() and (record := next_due(held)) is not None:
            ready += 1 / rate if rate else 0
            offset = record.offset() + (0 if args.commit == "last" else 1)
            consumer.store_offsets(offsets=[TopicPartition(args.topic, record.partition(), offset)])
            uncommitted += 1
            if args.commit == "thousand" and uncommitted == 1000:
                consumer.commit()
                uncommitted = 0
        if args.commit == "minute" and uncommitted and not suffers("hang") and time.monotonic() - flushed >= 60:
            flushed, uncommitted = time.monotonic(), 0
            time.sleep(5)
            consumer.commit()
    consumer.close()


threading.Thread(target=follow_input, daemon=True).start()
while not closing.is_set():
    began = time.monotonic()
    run(began + 15 if args.run_every else float("inf"))
    closing.wait(began + (args.run_every or 0) - time.monotonic())
