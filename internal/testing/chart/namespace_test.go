package chart

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A namespace belongs to one test.
type namespace struct {
	t      *testing.T
	name   string
	claims string // the folder that has a folder for each volume claim
}

// newNamespace holds its pods to a level of the Pod Security Standards.
func newNamespace(t *testing.T, level string) namespace {
	t.Helper()
	n := namespace{t, "test-" + strings.ToLower(rand.Text()), t.TempDir()}
	_, err := kubernetes.call(t.Context(), http.MethodPost, "/api/v1/namespaces", fmt.Sprintf(
		"metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: %s, pod-security.kubernetes.io/warn: %[2]s}}", n.name, level))
	require.NoError(t, err)
	return n
}

func (n namespace) path(apiVersion, kind string) string {
	api := "/apis/"
	if apiVersion == "v1" {
		api = "/api/"
	}
	plural := strings.Replace(strings.ToLower(kind)+"s", "policys", "policies", 1)
	return api + apiVersion + "/namespaces/" + n.name + "/" + plural
}

// admit asks whether the API server would take an object, with no unknown field and no warning.
func (n namespace) admit(o object) error {
	_, err := kubernetes.call(n.t.Context(), http.MethodPost, n.path(o.APIVersion, o.Kind)+"?dryRun=All&fieldValidation=Strict", o.text)
	return err
}

// store makes a Secret or a ConfigMap.
func (n namespace) store(kind, name string, data map[string]string) {
	n.t.Helper()
	entries, err := json.Marshal(data)
	require.NoError(n.t, err)
	field := map[string]string{"Secret": "stringData", "ConfigMap": "data"}[kind]
	_, err = kubernetes.call(n.t.Context(), http.MethodPost, n.path("v1", kind), fmt.Sprintf("metadata: {name: %s}\n%s: %s", name, field, entries))
	require.NoError(n.t, err)
}

// get waits for an object, since a controller may have yet to make it.
func (n namespace) get(apiVersion, kind, name string) object {
	n.t.Helper()
	var answer []byte
	kafkatest.Await(n.t, func(ctx context.Context) (err error) {
		answer, err = kubernetes.call(ctx, http.MethodGet, n.path(apiVersion, kind)+"/"+name, "")
		return err
	})
	return parse(n.t, string(answer))
}

// install lays the values over the least, as the release kafka-lag, and returns its pods.
func (n namespace) install(values ...string) []object {
	n.t.Helper()
	values = append([]string{least}, values...)
	text, err := helm(n.t, []string{"template", "kafka-lag", chart, "--namespace", n.name}, values...)
	require.NoError(n.t, err)
	for _, o := range parseAll(n.t, text) {
		require.NoError(n.t, n.admit(o))
	}
	_, err = helm(n.t, []string{"install", "kafka-lag", chart, "--namespace", n.name}, values...)
	require.NoError(n.t, err)

	var pods []object
	for ordinal := range n.get("apps/v1", "StatefulSet", "kafka-lag").Spec.Replicas {
		pods = append(pods, n.get("v1", "Pod", fmt.Sprint("kafka-lag-", ordinal)))
	}
	return pods
}
