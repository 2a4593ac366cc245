// Package integration tests the probe against Kafka. It is a module of its own because it needs both the probe and the
// receiver's test clusters, and neither of their modules may require the other.
package integration
