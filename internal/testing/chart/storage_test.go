package chart

import (
	"net/http"
	"regexp"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestAPageGoesOnInThePodThatReplacesAnother(t *testing.T) {
	t.Parallel()
	kafka := kafkatest.New(t)
	kafka.CreateTopic(t, "orders", 0)
	kafka.Produce(t, "orders", 0, kafkatest.Records{Count: 10})
	kafka.Commit(t, "billing", "orders", 3)
	n := newNamespace(t, "restricted")
	s := n.sandbox(n.install(watching(kafka.Addrs()), "receiver: {groups: [{name: billing, stall_after: 4s}]}")[0])
	collector := s.run()
	incident := regexp.MustCompile(`"incident":\{"kind":"stuck","severity":2,.*?"since":".*?"`)
	paged := incident.FindString(s.await("api", "/api/v1/groups/billing", `"severity":2`))
	require.NotEmpty(t, paged)
	require.NoError(t, collector.cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(t, collector.cmd.Wait())

	n.delete("v1", "Pod", "kafka-lag-0")
	s = n.sandbox(n.get("v1", "Pod", "kafka-lag-0"))
	s.run()
	assert.Equal(t, paged, incident.FindString(s.await("api", "/api/v1/groups/billing", `"severity":2`)), "the incident began again")
}

func (n namespace) delete(apiVersion, kind, name string) {
	_, err := kubernetes.call(n.t.Context(), http.MethodDelete, n.path(apiVersion, kind)+"/"+name, "")
	require.NoError(n.t, err)
}

func TestStorageCanBeSwitchedOff(t *testing.T) {
	t.Parallel()
	for kind, o := range render(t, "storage: {enabled: false}") {
		assert.NotContains(t, o.text, "storage", kind)
	}
}

func TestTheWindowAndTheTargetAreLeftForTheReceiverToLearn(t *testing.T) {
	t.Parallel()
	assert.NotRegexp(t, "stall_after|delay_target", render(t)["ConfigMap"].Data["config.yaml"])
}

// The changelog's step, from a release with the earlier defaults.
func TestAnUpgradeMovesTheStoreToAPersistentVolume(t *testing.T) {
	t.Parallel()
	n := newNamespace(t, "restricted")
	upgrade := func(values string) error {
		_, err := helm(t, []string{"upgrade", "kafka-lag", chart, "--namespace", n.name}, least, values)
		return err
	}
	n.install("{storage: {persistent: false}, prometheus: {direct: false}}")
	require.NoError(t, upgrade("storage: {persistent: false}"))
	assert.Contains(t, n.get("apps/v1", "StatefulSet", "kafka-lag").text, `"emptyDir"`)

	require.ErrorContains(t, upgrade("shards: 2"), "delete statefulset kafka-lag")
	n.delete("apps/v1", "StatefulSet", "kafka-lag")
	n.delete("v1", "Pod", "kafka-lag-0") // no garbage collector runs here
	require.NoError(t, upgrade("shards: 2"))
	assert.Equal(t, "storage-kafka-lag-1", n.get("v1", "Pod", "kafka-lag-1").Spec.Volumes[0].Claim.Name)
	assert.Contains(t, n.get("v1", "PersistentVolumeClaim", "storage-kafka-lag-1").text, `"storage":"1Gi"`)

	require.NoError(t, upgrade("{shards: 3, storage: null}"), "as with --reuse-values from a release that had no storage values")
}
