package main

import (
	"flag"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func TestTheDeploymentFitsTheWindow(t *testing.T) {
	var deployment struct {
		Spec struct {
			Template struct {
				Spec struct {
					Containers []struct {
						Args  []string
						Probe struct {
							Period    int `yaml:"periodSeconds"`
							Threshold int `yaml:"failureThreshold"`
						} `yaml:"livenessProbe"`
					}
				}
			}
		}
	}
	text, err := os.ReadFile("deployment.yaml")
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &deployment))
	container := deployment.Spec.Template.Spec.Containers[0]
	require.NoError(t, flag.CommandLine.Parse(container.Args))

	assert.Greater(t, container.Probe.Threshold, 1, "one lost request must not restart the pod")
	assert.Positive(t, container.Probe.Period)
	assert.LessOrEqual(t, time.Duration(container.Probe.Period*container.Probe.Threshold)*time.Second, *stallAfter/2)
}
