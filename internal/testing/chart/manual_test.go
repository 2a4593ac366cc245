package chart

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

const manual = root + "docs/kubernetes.md"

// A sample is the chart's values, or an object for the OpenTelemetry Operator.
func TestTheManualsSamplesInstall(t *testing.T) {
	t.Parallel()
	samples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readFile(t, manual), -1)
	require.NotEmpty(t, samples)
	for i, sample := range samples {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			n := newNamespace(t, "restricted")
			n.store("Secret", "kafka-login", map[string]string{"password": "a", "keytab": "b"})
			n.store("Secret", "kafka-ca", map[string]string{"ca.crt": readFile(t, kubernetes.file("apiserver.crt"))})
			n.store("Secret", "backend", map[string]string{"authorization": "Bearer c"})
			n.store("ConfigMap", "kerberos", map[string]string{"krb5.conf": "[libdefaults]"})
			habits := base64.StdEncoding.EncodeToString([]byte(readFile(t, root+"testdata/stores/v1.json.gz")))
			_, err := kubernetes.call(t.Context(), http.MethodPost, n.path("v1", "ConfigMap"), "{metadata: {name: habits}, binaryData: {habits.json.gz: "+habits+"}}")
			require.NoError(t, err)
			if !strings.HasPrefix(sample[1], "apiVersion:") {
				for _, pod := range n.install(sample[1]) {
					n.sandbox(pod).validate()
				}
				return
			}
			o := parse(t, sample[1])
			require.NoError(t, n.admit(o))
			config, err := yaml.Marshal(&o.Spec.Config)
			require.NoError(t, err)
			sandbox{t: t, env: n.environment(o, o.Spec.Env), args: []string{"--config", "yaml:" + string(config)}}.validate()
		})
	}
}

func TestTheAutoscalingPagesFormulaFitsTheShippedObject(t *testing.T) {
	t.Parallel()
	sample := regexp.MustCompile("```yaml\n(scalingModifiers:.*)\n```").FindStringSubmatch(readFile(t, root+"docs/consumers.md"))
	require.NotNil(t, sample)
	shipped := readFile(t, root+"deploy/keda/metrics-api.yaml")
	edited := strings.Replace(shipped, "  advanced:\n", "  advanced:\n    "+sample[1]+"\n", 1)
	require.NotEqual(t, shipped, edited)
	assert.NoError(t, newNamespace(t, "baseline").admit(parse(t, edited)))
}

func TestTheManualsSizesAreTheCharts(t *testing.T) {
	t.Parallel()
	rows := regexp.MustCompile(`(?m)^\| ([\d,]+)[^|]* \|`+strings.Repeat(` (\d+Mi) to (\d+Mi), (\d+m) \|`, 3)+`$`).FindAllStringSubmatch(readFile(t, manual), -1)
	require.NotEmpty(t, rows)
	for _, row := range rows {
		size := "receiver: {max_partitions: " + strings.ReplaceAll(row[1], ",", "") + "}"
		for output, cell := range map[string][]string{
			"": row[2:5],
			"{prometheus: {enabled: false}, otlp: {enabled: true, endpoint: 'backend:4317'}}": row[5:8],
			"processors: {batch: {}}": row[8:11],
		} {
			want := resources{Requests: map[string]string{"memory": cell[0], "cpu": cell[2]}, Limits: map[string]string{"memory": cell[1]}}
			assert.Equal(t, want, collectorIn(render(t, size, output)).Resources, row[0])
		}
	}
}
