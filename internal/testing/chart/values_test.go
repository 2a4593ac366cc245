package chart

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/kafkalagreceiver/kafkalagreceiver"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
)

func TestTheDefaultImageIsTheDistributions(t *testing.T) {
	t.Parallel()
	var builder struct{ Dist struct{ Version string } }
	require.NoError(t, yaml.Unmarshal([]byte(readFile(t, root+"builder-config.yaml")), &builder))
	assert.Equal(t, "registry.example.com/otelcol-kafkalag:"+builder.Dist.Version, collectorIn(render(t)).Image, "appVersion in Chart.yaml")
}

func collectorIn(objects map[string]object) container {
	return objects["StatefulSet"].Spec.Template.Spec.Containers[0]
}

func TestOnlyAnotherConfigurationReplacesThePods(t *testing.T) {
	t.Parallel()
	pods := render(t)["StatefulSet"].text
	assert.Equal(t, pods, render(t, "serviceMonitor: {enabled: true}")["StatefulSet"].text)
	assert.NotEqual(t, pods, render(t, "receiver: {delay_target: 5m}")["StatefulSet"].text)
}

func TestValuesFromWindowsRenderTheSame(t *testing.T) {
	t.Parallel()
	clean := "receiver:\n  group_match: >-\n    ^a\n  tls:\n    ca_pem: |\n      one\n      two\n  groups:\n    - name: größe # a comment\nshards: 2\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	want := render(t, clean)
	for _, values := range []string{crlf, "\ufeff" + clean, "\ufeff" + crlf} {
		assert.Equal(t, want, render(t, values), "%q", values)
	}
}

func TestTheStatusPageCanBeKeptOffTheNetwork(t *testing.T) {
	t.Parallel()
	for values, config := range map[string]string{
		"statusPage: {expose: false}":        "endpoint: 127.0.0.1:9099",
		"receiver: {http: {enabled: false}}": "enabled: false",
	} {
		objects := render(t, values, "networkPolicy: {enabled: true, from: [{podSelector: {}}]}")
		assert.Contains(t, objects["ConfigMap"].Data["config.yaml"], config)
		for _, kind := range []string{"StatefulSet", "Service", "NetworkPolicy"} {
			assert.NotContains(t, objects[kind].text, "9099", values)
			assert.Contains(t, objects[kind].text, "8889", values)
		}
	}
}

func TestScrapesAreSplitOnlyWhereNoProcessorCouldNeedThemWhole(t *testing.T) {
	t.Parallel()
	const push = "{prometheus: {enabled: false}, otlp: {enabled: true, endpoint: 'backend:4317'}}"
	assert.Contains(t, render(t, push)["ConfigMap"].Data["config.yaml"], "split_scrapes: true")
	for _, values := range []string{"processors: {batch: {}}", "receiver: {split_scrapes: false}"} {
		assert.NotContains(t, render(t, push, values)["ConfigMap"].Data["config.yaml"], "split_scrapes: true", values)
	}
}

func TestResourcesCanBeGiven(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]struct{ request, limit, soft string }{
		"{limits: {memory: 1.5Gi}}":                         {"1.5Gi", "1.5Gi", "1228MiB"},
		"{limits: {memory: 2000000000}}":                    {"2000000000", "2000000000", "1525MiB"},
		"{limits: {memory: 1G}, requests: {memory: 100Mi}}": {"100Mi", "1G", "762MiB"},
		"{requests: {memory: 2Gi}}":                         {"2Gi", "2Gi", "1638MiB"},
	} {
		c := collectorIn(render(t, "resources: "+values))
		assert.Equal(t, want.request, c.Resources.Requests["memory"], values)
		assert.Equal(t, want.limit, c.Resources.Limits["memory"], values)
		assert.Contains(t, c.Env, variable{Name: "GOMEMLIMIT", Value: want.soft}, values)
	}
}

// The built collector is taken through an outage with otlp.yaml, so the chart must send as that does.
func TestTheChartPushesAsTheShippedConfigDoes(t *testing.T) {
	t.Parallel()
	type sending struct {
		Queue struct {
			Sizer     string
			Consumers int `yaml:"num_consumers"`
			Batch     map[string]string
		} `yaml:"sending_queue"`
		Retry map[string]string `yaml:"retry_on_failure"`
	}
	exporters := func(config string) map[string]sending {
		var parsed struct{ Exporters map[string]sending }
		require.NoError(t, yaml.Unmarshal([]byte(config), &parsed))
		return parsed.Exporters
	}
	shipped := exporters(readFile(t, root+"deploy/collector/otlp.yaml"))
	require.Equal(t, shipped["otlp_grpc"], shipped["otlp_http"])
	require.Equal(t, "0s", shipped["otlp_grpc"].Retry["max_elapsed_time"], "no test can wait for the default of 5 minutes")
	ours := exporters(render(t, "otlp: {enabled: true, endpoint: 'backend:4317'}")["ConfigMap"].Data["config.yaml"])
	assert.Equal(t, shipped["otlp_grpc"], ours["otlp_grpc"])
}

func TestEventsArePushedUnlessSwitchedOff(t *testing.T) {
	t.Parallel()
	const pushing = "otlp: {enabled: true, endpoint: 'backend:4317'}"
	assert.Contains(t, render(t, pushing)["ConfigMap"].Data["config.yaml"], "logs/otlp")
	assert.NotContains(t, render(t, pushing, "otlp: {events: false}")["ConfigMap"].Data["config.yaml"], "logs/otlp")
}

type schema struct {
	Properties map[string]*schema
	Items      *schema
}

// The schema refuses what it does not know, so it must know what the receiver does.
func TestTheSchemaHasTheReceiversKeys(t *testing.T) {
	t.Parallel()
	var values schema
	require.NoError(t, json.Unmarshal([]byte(readFile(t, chart+"/values.schema.json")), &values))
	receiver := values.Properties["receiver"]
	auth, entry := receiver.Properties["auth"], receiver.Properties["groups"].Items
	for config, s := range map[reflect.Type]*schema{
		reflect.TypeFor[kafkalagreceiver.Config]():         receiver,
		reflect.TypeFor[metadata.MetricsConfig]():          receiver.Properties["metrics"],
		reflect.TypeFor[kafkalagreceiver.AuthConfig]():     auth,
		reflect.TypeFor[kafkalagreceiver.SASLConfig]():     auth.Properties["sasl"],
		reflect.TypeFor[kafkalagreceiver.AWSMSKConfig]():   auth.Properties["sasl"].Properties["aws_msk"],
		reflect.TypeFor[kafkalagreceiver.KerberosConfig](): auth.Properties["kerberos"],
		reflect.TypeFor[kafkalagreceiver.TeamConfig]():     receiver.Properties["teams"].Items,
		reflect.TypeFor[kafkalagreceiver.GroupConfig]():    entry,
		reflect.TypeFor[kafkalagreceiver.OffHoursConfig](): entry.Properties["off_hours"].Items,
		reflect.TypeFor[kafkalagreceiver.ScalingConfig]():  entry.Properties["scaling"],
	} {
		assert.ElementsMatch(t, keys(config), slices.Collect(maps.Keys(s.Properties)), fmt.Sprint(config))
	}
}

func keys(config reflect.Type) (all []string) {
	for field := range config.Fields() {
		switch key, option, _ := strings.Cut(field.Tag.Get("mapstructure"), ","); {
		case option == "squash":
			all = append(all, keys(field.Type)...)
		case key != "":
			all = append(all, key)
		}
	}
	return all
}
