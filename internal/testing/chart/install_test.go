package chart

import (
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const everything = `
shards: 2
statusPage: {url: "https://lag-{shard}.example.com/"}
storage: {persistent: true, size: 2Gi, storageClassName: fast}
image: {tag: "1.0@sha256:0000000000000000000000000000000000000000000000000000000000000000", pullPolicy: Always}
imagePullSecrets: [{name: registry}]
receiver: {max_partitions: 1000000, timeout: 0s, tls: {}, protocol_version: "3.0", http: {read_timeout: 5s}, groups: [{match: ^a$, scaling: }]}
otlp: {enabled: true, endpoint: "backend.example.com:4317", sending_queue: {num_consumers: 2}}
processors: {batch: , filter/a: {metric_conditions: ['datapoint.attributes["group"] == "a"']}}
serviceMonitor: {enabled: true, labels: {release: prometheus}, interval: 1m}
prometheusRule: {enabled: true, labels: {release: prometheus}}
networkPolicy: {enabled: true, from: [{podSelector: {}}]}
resources: {limits: {cpu: 16}}
serviceAccount: {name: lag, annotations: {example.com/role: "1"}}
extraEnv: [{name: TZ, value: UTC}]
podAnnotations: {example.com/note: "true"}
podLabels: {team: "42"}
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{operator: Exists}]
affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {team: "42"}}}]}}
topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {}}]
priorityClassName: system-cluster-critical
`

func TestEveryOptionInstalls(t *testing.T) {
	t.Parallel()
	_, err := helm(t, []string{"lint", "--strict", "--kube-version", "1.28.0", chart}, least, everything)
	require.NoError(t, err)
	n := newNamespace(t, "restricted")
	pods := n.install(everything)
	require.Len(t, pods, 2)
	service := n.get("v1", "Service", "kafka-lag")
	var podSelector map[string]string
	require.NoError(t, service.Spec.Selector.Decode(&podSelector))
	for _, pod := range pods {
		n.sandbox(pod).validate()
		assert.Subset(t, pod.Metadata.Labels, podSelector)
	}

	monitor := n.get("monitoring.coreos.com/v1", "ServiceMonitor", "kafka-lag")
	var serviceSelector map[string]map[string]string
	require.NoError(t, monitor.Spec.Selector.Decode(&serviceSelector))
	require.NotEmpty(t, serviceSelector["matchLabels"])
	assert.Subset(t, service.Metadata.Labels, serviceSelector["matchLabels"])
	assert.Equal(t, []struct{ Port string }{{"metrics"}, {"telemetry"}}, monitor.Spec.Endpoints)
	assert.Equal(t, "prometheus", monitor.Metadata.Labels["release"])

	rules := n.get("monitoring.coreos.com/v1", "PrometheusRule", "kafka-lag")
	assert.Equal(t, shippedRules(t), rules.Spec.Groups)
	assert.Equal(t, "prometheus", rules.Metadata.Labels["release"])
}

func shippedRules(t *testing.T) []ruleGroup {
	t.Helper()
	groups := parse(t, "spec:\n  "+strings.ReplaceAll(readFile(t, root+"deploy/prometheus/alerts.yaml"), "\n", "\n  ")).Spec.Groups
	require.NotEmpty(t, groups)
	return groups
}

func TestAPackagedChartCarriesTheAlerts(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := helm(t, []string{"package", chart, "--destination", dir, "--version", "1.0.0"})
	require.NoError(t, err)
	text, err := helm(t, []string{"template", filepath.Join(dir, "kafka-lag-1.0.0.tgz")}, least, "prometheusRule: {enabled: true}")
	require.NoError(t, err)
	assert.Equal(t, shippedRules(t), parseAll(t, text)["PrometheusRule"].Spec.Groups)
}

func TestEachPodHasAnAddressForKEDA(t *testing.T) {
	t.Parallel()
	n := newNamespace(t, "restricted")
	pod := n.install()[0]
	service := n.get("v1", "Service", pod.Spec.Subdomain)
	assert.Equal(t, "None", service.Spec.ClusterIP)
	assert.Equal(t, "[{api 9099 api} {metrics 8889 metrics} {telemetry 8888 telemetry}]", fmt.Sprint(service.Spec.Ports))

	address, err := url.Parse(regexp.MustCompile(`url: (\S+)`).FindStringSubmatch(readFile(t, root+"deploy/keda/metrics-api.yaml"))[1])
	require.NoError(t, err)
	assert.Equal(t, pod.Spec.Hostname+"."+pod.Spec.Subdomain+".monitoring.svc:9099", address.Host)
}

func TestAnUpgradeAddsAShard(t *testing.T) {
	t.Parallel()
	n := newNamespace(t, "restricted")
	before := n.install()[0]
	_, err := helm(t, []string{"upgrade", "kafka-lag", chart, "--namespace", n.name}, least, "shards: 2")
	require.NoError(t, err)
	added := n.get("v1", "Pod", "kafka-lag-1")
	n.sandbox(added).validate()
	assert.NotEqual(t, before.Metadata.Labels["controller-revision-hash"], added.Metadata.Labels["controller-revision-hash"],
		"the first pod would keep its count")
}

func TestARefusedInstallLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	n := newNamespace(t, "restricted")
	_, err := helm(t, []string{"install", "kafka-lag", chart, "--namespace", n.name}, least, "receiver: {stall_after: 1s}")
	require.ErrorContains(t, err, "stall_after")
	for _, kind := range []string{"ConfigMap", "Secret", "Service", "ServiceAccount"} {
		list, err := kubernetes.call(t.Context(), http.MethodGet, n.path("v1", kind), "")
		require.NoError(t, err)
		assert.Contains(t, string(list), `"items":[]`)
	}
}

// The other tests mean little unless this server refuses things.
func TestTheServerIsStrict(t *testing.T) {
	t.Parallel()
	n := newNamespace(t, "restricted")
	text, err := helm(t, []string{"template", "kafka-lag", chart, "--namespace", n.name}, least, everything, `
securityContext: {allowPrivilegeEscalation: true}
networkPolicy: {from: [{podSelecter: {}}]}`)
	require.NoError(t, err)
	objects := parseAll(t, strings.Replace(text, "scrapeTimeout", "scrapeTimeOut", 1))
	assert.ErrorContains(t, n.admit(objects["StatefulSet"]), "would violate PodSecurity")
	assert.ErrorContains(t, n.admit(objects["NetworkPolicy"]), "podSelecter")
	assert.ErrorContains(t, n.admit(objects["ServiceMonitor"]), "scrapeTimeOut")
}

func TestTheOtherShippedManifestsAreAccepted(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(root + "deploy/keda/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	n := newNamespace(t, "baseline")
	for _, file := range append(files, root+"probe/example/deployment.yaml") {
		assert.NoError(t, n.admit(parse(t, readFile(t, file))), file)
	}
}
