// Package e2e tests the built collector as a user runs it: with the shipped configurations, on real Kafka and real
// Prometheus. `make test-kafka` builds the programs that it needs; without KAFKATEST_VERSION it is skipped.
package e2e

import (
	"fmt"
	"os"
	"testing"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const (
	root             = "../../../"
	collectorBinary  = root + "_build/otelcol-kafkalag"
	demoBinary       = root + "_build/demo"
	builderBinary    = root + "_build/tools/builder"
	prometheusBinary = root + "_build/tools/prometheus"
	deploy           = root + "deploy/"
)

// kafka is one real broker. A test that stops it is not parallel.
var kafka *kafkatest.Cluster

func TestMain(m *testing.M) {
	if !kafkatest.Real() {
		fmt.Println("skipped: run make test-kafka")
		return
	}
	var err error
	if kafka, err = kafkatest.Start(kafkatest.Config{}); err == nil {
		m.Run()
		err = kafka.Close()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// stageLag gives a group a topic with one partition of 100 records, and that many of them unread.
func stageLag(t *testing.T, group, topic string, lag int64) {
	t.Helper()
	kafka.CreateTopic(t, topic, 0)
	kafka.Produce(t, topic, 0, kafkatest.Records{Count: 100})
	kafka.Commit(t, group, topic, 100-lag)
}
