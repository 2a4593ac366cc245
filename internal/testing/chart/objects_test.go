package chart

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// An object has the fields of Kubernetes objects that the tests read. Importing the real types would take minutes to compile.
type object struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Metadata   struct {
		Name                string
		Labels, Annotations map[string]string
	}
	Data       map[string]string
	BinaryData map[string]string `yaml:"binaryData"`
	Spec       struct {
		// Pod
		Hostname, Subdomain string
		Containers          []container
		Volumes             []volume
		// Service
		ClusterIP string `yaml:"clusterIP"`
		Ports     []struct {
			Name       string
			Port       int
			TargetPort string `yaml:"targetPort"`
		}
		// Service, StatefulSet and ServiceMonitor
		Selector yaml.Node
		// StatefulSet
		Replicas int
		Template *object
		// ServiceMonitor
		Endpoints []struct{ Port string }
		// PrometheusRule
		Groups []ruleGroup
		// OpenTelemetryCollector
		Config yaml.Node
		Env    []variable
	}

	text string
}

type container struct {
	Image string
	Args  []string
	Env   []variable
	Ports []struct {
		Name   string
		Number int `yaml:"containerPort"`
	}
	Resources      resources
	ReadinessProbe probe `yaml:"readinessProbe"`
	LivenessProbe  probe `yaml:"livenessProbe"`
	VolumeMounts   []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
}

type resources struct{ Requests, Limits map[string]string }

type probe struct {
	Get struct{ Path, Port string } `yaml:"httpGet"`
}

type variable struct {
	Name, Value string
	From        struct {
		Secret    *entry `yaml:"secretKeyRef"`
		ConfigMap *entry `yaml:"configMapKeyRef"`
		Field     *struct {
			Path string `yaml:"fieldPath"`
		} `yaml:"fieldRef"`
	} `yaml:"valueFrom"`
}

type entry struct{ Name, Key string }

type volume struct {
	Name  string
	Claim struct {
		Name string `yaml:"claimName"`
	} `yaml:"persistentVolumeClaim"`
	Projected struct {
		Sources []struct {
			Secret    *projection
			ConfigMap *projection `yaml:"configMap"`
		}
	}
}

type projection struct {
	Name  string
	Items []struct{ Key, Path string }
}

// A ruleGroup keeps every key, so that nothing can be lost unseen.
type ruleGroup map[string]any

func parse(t *testing.T, text string) object {
	t.Helper()
	o := object{text: text}
	require.NoError(t, yaml.Unmarshal([]byte(text), &o), text)
	return o
}

// parseAll reads what Helm renders, by kind.
func parseAll(t *testing.T, text string) map[string]object {
	t.Helper()
	objects := map[string]object{}
	for document := range strings.SplitSeq(text, "\n---\n") {
		o := parse(t, strings.TrimRight(document, "\n")+"\n")
		require.NotContains(t, objects, o.Kind)
		objects[o.Kind] = o
	}
	return objects
}
