apiVersion: v2
name: kafka-lag
description: An OpenTelemetry Collector that reports how far behind Kafka consumer groups are, and whether they are stuck
version: 0.2.0
appVersion: 0.2.0
# Pods learn their ordinal from a label that StatefulSets have set since 1.28.
kubeVersion: ">=1.28.0-0"
