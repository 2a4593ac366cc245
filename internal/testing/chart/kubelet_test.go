package chart

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A sandbox is what a kubelet would give a pod's container: its variables, its files and an address. There is no
// container: each mount is moved to a folder and every interface becomes one loopback address.
type sandbox struct {
	t         *testing.T
	container container
	host      string
	env, args []string
}

func (n namespace) sandbox(pod object) sandbox {
	n.t.Helper()
	require.Len(n.t, pod.Spec.Containers, 1)
	s := sandbox{t: n.t, container: pod.Spec.Containers[0], host: loopback()}
	moves, dirs := []string{"0.0.0.0", s.host, "127.0.0.1:9099", s.host + ":9099"}, map[string]string{}
	for _, v := range pod.Spec.Volumes {
		if dirs[v.Name] = n.t.TempDir(); v.Claim.Name != "" { // a claim has the same files in every pod
			dirs[v.Name] = filepath.Join(n.claims, v.Claim.Name)
			require.NoError(n.t, os.MkdirAll(dirs[v.Name], 0o700))
		}
	}
	for _, mount := range s.container.VolumeMounts {
		require.Contains(n.t, dirs, mount.Name)
		moves = append(moves, mount.Path, dirs[mount.Name])
	}
	moved := strings.NewReplacer(moves...)

	require.Len(n.t, s.container.VolumeMounts, len(dirs))
	for _, v := range pod.Spec.Volumes {
		for path, text := range n.files(v) {
			path = filepath.Join(dirs[v.Name], path)
			require.NoError(n.t, os.MkdirAll(filepath.Dir(path), 0o700))
			require.NoError(n.t, os.WriteFile(path, []byte(moved.Replace(text)), 0o600))
		}
	}
	for _, arg := range s.container.Args {
		s.args = append(s.args, moved.Replace(arg))
	}
	s.env = n.environment(pod, s.container.Env)
	return s
}

func (n namespace) environment(pod object, variables []variable) (env []string) {
	for _, v := range variables {
		switch from := v.From; {
		case from.Secret != nil:
			v.Value = n.entry("Secret", *from.Secret)
		case from.ConfigMap != nil:
			v.Value = n.entry("ConfigMap", *from.ConfigMap)
		case from.Field != nil:
			v.Value = pod.Metadata.Labels[strings.TrimSuffix(strings.TrimPrefix(from.Field.Path, "metadata.labels['"), "']")]
			require.NotEmpty(n.t, v.Value, from.Field.Path)
		}
		env = append(env, v.Name+"="+v.Value)
	}
	return env
}

func (n namespace) files(v volume) map[string]string {
	files := map[string]string{}
	for _, source := range v.Projected.Sources {
		kind, projected := "Secret", source.Secret
		if projected == nil {
			kind, projected = "ConfigMap", source.ConfigMap
		}
		if projected.Items == nil {
			for key := range n.get("v1", kind, projected.Name).Data {
				files[key] = n.entry(kind, entry{projected.Name, key})
			}
		}
		for _, item := range projected.Items {
			files[item.Path] = n.entry(kind, entry{projected.Name, item.Key})
		}
	}
	return files
}

func (n namespace) entry(kind string, e entry) string {
	stored := n.get("v1", kind, e.Name)
	if value, binary := stored.BinaryData[e.Key]; binary {
		return decode(n.t, value)
	}
	value, found := stored.Data[e.Key]
	require.True(n.t, found, "%s %s has no %s", kind, e.Name, e.Key)
	if kind == "ConfigMap" {
		return value
	}
	return decode(n.t, value)
}

func decode(t *testing.T, value string) string {
	decoded, err := base64.StdEncoding.DecodeString(value)
	require.NoError(t, err)
	return string(decoded)
}

// validate has the collector check its configuration, which connects to nothing.
func (s sandbox) validate() {
	s.t.Helper()
	p, err := start(s.t.TempDir(), s.env, collectorBinary, append([]string{"validate"}, s.args...)...)
	require.NoError(s.t, err)
	err = p.cmd.Wait()
	require.NoError(s.t, err, p.output())
}

// run starts the collector, and waits until both probes pass.
func (s sandbox) run() *process {
	s.t.Helper()
	p, err := start(s.t.TempDir(), s.env, collectorBinary, s.args...)
	require.NoError(s.t, err)
	s.t.Cleanup(func() {
		p.kill()
		if s.t.Failed() {
			s.t.Log(p.output())
		}
	})
	s.probe()
	return p
}

func (s sandbox) probe() {
	s.t.Helper()
	for _, p := range []probe{s.container.ReadinessProbe, s.container.LivenessProbe} {
		s.await(p.Get.Port, p.Get.Path, "")
	}
}

// await returns the first page from a named port that has the words.
func (s sandbox) await(port, path, words string) (page string) {
	s.t.Helper()
	kafkatest.Await(s.t, func(ctx context.Context) (err error) {
		if page, err = s.get(ctx, port, path); err == nil && !strings.Contains(page, words) {
			err = fmt.Errorf("no %s in:\n%s", words, page)
		}
		return err
	})
	return page
}

func (s sandbox) get(ctx context.Context, port, path string) (string, error) {
	for _, p := range s.container.Ports {
		if p.Name == port {
			page, err := kafkatest.Get(ctx, fmt.Sprintf("http://%s:%d%s", s.host, p.Number, path))
			return string(page), err
		}
	}
	return "", fmt.Errorf("the container has no port %q", port)
}
