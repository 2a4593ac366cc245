package chart

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestAPodStoresInItsVolume(t *testing.T) {
	t.Parallel()
	n := newNamespace(t, "restricted")
	s := n.sandbox(n.install(watching(kafkatest.New(t).Addrs()))[0])
	s.run()
	kafkatest.Await(t, func(context.Context) error {
		if files, err := os.ReadDir(s.storage); len(files) == 0 {
			return errors.Join(errors.New("the volume is empty"), err)
		}
		return nil
	})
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

// A release with no storage has the StatefulSet of chart 0.2.0.
func TestAnUpgradeAddsStorageAndThenAPersistentVolume(t *testing.T) {
	t.Parallel()
	n := newNamespace(t, "restricted")
	upgrade := func(values string) error {
		_, err := helm(t, []string{"upgrade", "kafka-lag", chart, "--namespace", n.name}, least, values)
		return err
	}
	n.install("storage: {enabled: false}")
	require.NoError(t, upgrade("storage: null"), "as with --reuse-values")
	assert.Contains(t, n.get("apps/v1", "StatefulSet", "kafka-lag").text, `"emptyDir"`)

	const persistent = "{storage: {persistent: true}, shards: 2}"
	require.ErrorContains(t, upgrade(persistent), "delete statefulset kafka-lag")
	// No garbage collector runs here to delete the pod.
	for _, path := range []string{n.path("apps/v1", "StatefulSet") + "/kafka-lag", n.path("v1", "Pod") + "/kafka-lag-0"} {
		_, err := kubernetes.call(t.Context(), http.MethodDelete, path, "")
		require.NoError(t, err)
	}
	require.NoError(t, upgrade(persistent))
	assert.Equal(t, "storage-kafka-lag-1", n.get("v1", "Pod", "kafka-lag-1").Spec.Volumes[0].Claim.Name)
	assert.Contains(t, n.get("v1", "PersistentVolumeClaim", "storage-kafka-lag-1").text, `"storage":"1Gi"`)

	require.NoError(t, upgrade(strings.Replace(persistent, "shards: 2", "shards: 3", 1)))
}
