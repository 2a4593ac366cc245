package chart

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// definitions are the files, by module, that teach the API server the kinds that we ship. internal/tools/crds pins them.
var definitions = map[string][]string{
	"github.com/kedacore/keda/v2":                      {"config/crd/bases/keda.sh_scaledobjects.yaml"},
	"github.com/open-telemetry/opentelemetry-operator": {"config/crd/bases/opentelemetry.io_opentelemetrycollectors.yaml"},
	"github.com/prometheus-operator/prometheus-operator": {
		"example/prometheus-operator-crd/monitoring.coreos.com_prometheusrules.yaml",
		"example/prometheus-operator-crd/monitoring.coreos.com_servicemonitors.yaml",
	},
}

// A controlPlane is Kubernetes without nodes: pods are made and admitted, and never scheduled.
type controlPlane struct {
	dir, host, token string
	client           *http.Client
	processes        []*process
}

func (c *controlPlane) url() string             { return "https://" + c.host + ":16443" }
func (c *controlPlane) file(name string) string { return filepath.Join(c.dir, name) }

func (c *controlPlane) start() error {
	c.token = rand.Text()
	kubeconfig := fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: test,
		clusters: [{name: test, cluster: {server: %q, certificate-authority: apiserver.crt}}],
		users: [{name: test, user: {token: %q}}],
		contexts: [{name: test, context: {cluster: test, user: test}}]}`, c.url(), c.token)
	for name, text := range map[string]string{"kubeconfig": "---\n" + kubeconfig, "tokens": c.token + ",test,1,system:masters"} {
		if err := os.WriteFile(c.file(name), []byte(text), 0o600); err != nil {
			return err
		}
	}

	etcd, peer := "http://"+c.host+":12379", "http://"+c.host+":12380"
	if err := c.spawn("etcd", "--data-dir", c.file("etcd"), "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer); err != nil {
		return err
	}
	// It makes its own certificate, whose key also signs for service accounts.
	if err := c.spawn("kube-apiserver", "--etcd-servers", etcd, "--bind-address", c.host, "--secure-port", "16443",
		"--advertise-address", c.host, "--endpoint-reconciler-type", "none", "--service-cluster-ip-range", "10.0.0.0/24",
		"--cert-dir", c.dir, "--token-auth-file", c.file("tokens"), "--authorization-mode", "RBAC",
		"--service-account-issuer", c.url(), "--service-account-key-file", c.file("apiserver.key"),
		"--service-account-signing-key-file", c.file("apiserver.key")); err != nil {
		return err
	}
	if err := eventually(c.connect); err != nil {
		return err
	}
	if err := c.spawn("kube-controller-manager", "--kubeconfig", c.file("kubeconfig"), "--secure-port", "0",
		"--leader-elect=false", "--controllers", "statefulset"); err != nil {
		return err
	}
	return c.define()
}

func (c *controlPlane) spawn(program string, args ...string) error {
	p, err := start(c.dir, nil, program, args...)
	if err == nil {
		c.processes = append(c.processes, p)
	}
	return err
}

func (c *controlPlane) connect() error {
	certificate, err := os.ReadFile(c.file("apiserver.crt"))
	if err != nil {
		return err
	}
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certificate)
	c.client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}}
	_, err = c.call(context.Background(), http.MethodGet, "/readyz", "")
	return err
}

func (c *controlPlane) define() error {
	for module, files := range definitions {
		listing, err := exec.Command("go", "mod", "download", "-C", root+"internal/tools/crds", "-json", module).Output()
		if err != nil {
			return fmt.Errorf("go mod download %s: %w: %s", module, err, listing)
		}
		var downloaded struct{ Dir string }
		if err := json.Unmarshal(listing, &downloaded); err != nil {
			return err
		}
		for _, file := range files {
			definition, err := os.ReadFile(filepath.Join(downloaded.Dir, file))
			if err != nil {
				return err
			}
			if _, err := c.call(context.Background(), http.MethodPost, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", string(definition)); err != nil {
				return err
			}
			group, plural, _ := strings.Cut(strings.TrimSuffix(filepath.Base(file), ".yaml"), "_")
			if err := eventually(func() error { return c.established(plural + "." + group) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *controlPlane) established(definition string) error {
	answer, err := c.call(context.Background(), http.MethodGet, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/"+definition, "")
	if err == nil && !bytes.Contains(answer, []byte(`"type":"Established","status":"True"`)) {
		return fmt.Errorf("%s is not established", definition)
	}
	return err
}

// call sends YAML and returns JSON. Where fields are validated, a warning is an error too.
func (c *controlPlane) call(ctx context.Context, method, path, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url()+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/yaml")
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s %s: %s: %s", method, path, response.Status, answer)
	}
	if warning := response.Header.Get("Warning"); warning != "" && strings.Contains(path, "fieldValidation") {
		return nil, fmt.Errorf("%s %s: %s", method, path, warning)
	}
	return answer, err
}

func (c *controlPlane) logs() string {
	var all strings.Builder
	for _, p := range c.processes {
		fmt.Fprintf(&all, "%s:\n%s\n", p.cmd.Path, p.output())
	}
	return all.String()
}

func (c *controlPlane) stop() {
	for _, p := range c.processes {
		p.kill()
	}
}

// eventually is for TestMain, which has no test to give to kafkatest.Await.
func eventually(try func() error) error {
	for deadline := time.Now().Add(90 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		if err := try(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}
