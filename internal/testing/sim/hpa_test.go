package sim

import (
	"math"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

const hpaSyncPeriod = 15 * time.Second

// An hpa is Kubernetes' HorizontalPodAutoscaler, with one policy in each direction.
type hpa struct {
	min, max int
	up, down hpaRules

	recommendations, changes []event
}

type hpaRules struct {
	Window    int    `yaml:"stabilizationWindowSeconds"`
	Tolerance string `yaml:"tolerance"`
	Policies  []struct {
		Type   string `yaml:"type"`
		Value  int    `yaml:"value"`
		Period int    `yaml:"periodSeconds"`
	} `yaml:"policies"`
}

type event struct {
	at       time.Duration
	replicas int
}

// shippedHPA reads a ScaledObject in deploy/keda, so that the simulation plays what users are given.
func shippedHPA(t *testing.T, file string) hpa {
	t.Helper()
	text, err := os.ReadFile("../../../deploy/keda/" + file)
	require.NoError(t, err)
	var object struct {
		Spec struct {
			Min      int `yaml:"minReplicaCount"`
			Max      int `yaml:"maxReplicaCount"`
			Advanced struct {
				Config struct {
					Behavior struct {
						Up   hpaRules `yaml:"scaleUp"`
						Down hpaRules `yaml:"scaleDown"`
					}
				} `yaml:"horizontalPodAutoscalerConfig"`
			}
		}
	}
	require.NoError(t, yaml.Unmarshal(text, &object))
	behavior := object.Spec.Advanced.Config.Behavior
	for policy, rules := range map[string]hpaRules{"Percent": behavior.Up, "Pods": behavior.Down} {
		require.Len(t, rules.Policies, 1)
		require.Equal(t, policy, rules.Policies[0].Type)
		require.Equal(t, "0", rules.Tolerance)
	}
	require.Zero(t, behavior.Up.Window)
	return hpa{min: object.Spec.Min, max: object.Spec.Max, up: behavior.Up, down: behavior.Down}
}

// sync returns the next replica count, given the count that the metric calls for.
func (h *hpa) sync(now time.Duration, current int, called, tolerance float64) int {
	wanted := current
	if math.Abs(called/float64(current)-1) > tolerance {
		wanted = int(math.Ceil(called))
	}
	if h.recommendations == nil { // a new HPA starts from what it finds
		h.recommendations = []event{{now, current}}
	}
	h.recommendations = append(latest(h.recommendations, now, h.down.Window), event{now, wanted})

	if policy := h.up.Policies[0]; wanted > current {
		most := int(math.Ceil(float64(h.before(now, policy.Period, current)) * (1 + float64(policy.Value)/100)))
		wanted = min(wanted, max(most, current), h.max)
	} else {
		policy = h.down.Policies[0]
		highest := slices.MaxFunc(h.recommendations, func(a, b event) int { return a.replicas - b.replicas }).replicas
		wanted = min(max(highest, h.before(now, policy.Period, current)-policy.Value, h.min), current)
	}
	if wanted != current {
		h.changes = append(h.changes, event{now, current})
	}
	return wanted
}

// before returns the replica count of that many seconds ago.
func (h *hpa) before(now time.Duration, seconds, current int) int {
	if recent := latest(h.changes, now, seconds); len(recent) > 0 {
		return recent[0].replicas
	}
	return current
}

func latest(events []event, now time.Duration, seconds int) []event {
	first := len(events)
	for first > 0 && now-events[first-1].at < time.Duration(seconds)*time.Second {
		first--
	}
	return events[first:]
}

func TestTheShippedObjectsScaleUpFastAndDownSlowly(t *testing.T) {
	for _, file := range []string{"metrics-api.yaml", "prometheus.yaml"} {
		h, replicas, changes := shippedHPA(t, file), 4, map[time.Duration]int{}
		for now := time.Duration(0); now <= 20*time.Minute; now += hpaSyncPeriod {
			called := 100.0
			if now > 3*time.Minute {
				called = 1
			}
			if next := h.sync(now, replicas, called, 0); next != replicas {
				replicas, changes[now] = next, next
			}
		}
		assert.Equal(t, map[time.Duration]int{
			0: 8, time.Minute: 16, 2 * time.Minute: 24, 13 * time.Minute: 23, 16 * time.Minute: 22, 19 * time.Minute: 21,
		}, changes, file)
	}
}
