package kafkatest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// TieredProperties give a real broker a remote tier in a folder, to which it moves segments within seconds.
// That is LocalTieredStorage, from Kafka's own tests, which Maven fetches on first use.
func TieredProperties(t testing.TB) map[string]string {
	t.Helper()
	RealOnly(t, "the fake has no tiered storage")
	if !AtLeast(4, 4) {
		t.Skip("earlier releases keep LocalTieredStorage in another jar")
	}
	dir, err := jars()
	require.NoError(t, err)
	jar := filepath.Join(dir, "tiered", "kafka-storage-"+Version()+"-test-fixtures.jar")
	if _, err := os.Stat(jar); err != nil {
		output, err := exec.Command("mvn", "--quiet", "--batch-mode", "dependency:copy",
			"-Dartifact=org.apache.kafka:kafka-storage:"+Version()+":jar:test-fixtures", "-DoutputDirectory="+filepath.Dir(jar)).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	return map[string]string{
		"remote.log.storage.system.enable":      "true",
		"remote.log.storage.manager.class.name": "org.apache.kafka.server.log.remote.storage.LocalTieredStorage",
		"remote.log.storage.manager.class.path": jar,
		"rsm.config.dir":                        t.TempDir(),

		"remote.log.metadata.manager.listener.name":                plaintext.Name,
		"rlmm.config.remote.log.metadata.topic.num.partitions":     "1",
		"rlmm.config.remote.log.metadata.topic.replication.factor": "1",
		"rlmm.config.remote.log.metadata.topic.min.isr":            "1",

		"remote.log.manager.task.interval.ms": "2000",
		"log.initial.task.delay.ms":           "1000",
		"log.retention.check.interval.ms":     "1000",
	}
}
