// Package chart tests the Helm chart: Helm installs it on a real API server, Kubernetes' own controller makes the pods,
// and the built collector runs with what each pod would give it. It is skipped unless `make test-chart` runs it.
package chart

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

const (
	root            = "../../../"
	chart           = root + "deploy/helm/kafka-lag"
	collectorBinary = root + "_build/otelcol-kafkalag"
)

var wanted = flag.Bool("chart", false, "test the Helm chart")

var kubernetes *controlPlane

func TestMain(m *testing.M) {
	flag.Parse()
	if !*wanted {
		fmt.Println("skipped: run make test-chart")
		return
	}
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) error {
	for _, program := range []string{"helm", "etcd", "kube-apiserver", "kube-controller-manager"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%w\nconda-forge has these programs in kubernetes-helm, etcd and kubernetes-server", err)
		}
	}
	dir, err := os.MkdirTemp("", "chart")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	kubernetes = &controlPlane{dir: dir, host: loopback()}
	defer kubernetes.stop()
	if err := kubernetes.start(); err != nil {
		return fmt.Errorf("cannot start Kubernetes: %w\n%s", err, kubernetes.logs())
	}
	m.Run()
	return nil
}
