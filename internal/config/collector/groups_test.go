package collector

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const entry = "groups:\n  - name: a\n    delay_target: 30s\n    "

func TestScalingAsPeopleTypeIt(t *testing.T) {
	t.Setenv("LAG", "12000")
	untuned := lag.Known(lag.Scaling{MembersPerReplica: 1})
	byLag := lag.Known(lag.Scaling{LagPerReplica: lag.Known[int64](12000), MembersPerReplica: 1})
	for yaml, want := range map[string]lag.Maybe[lag.Scaling]{
		"":                                   {},
		"scaling:":                           untuned,
		"scaling: {}":                        untuned,
		"scaling: {members_per_replica: 4}":  lag.Known(lag.Scaling{MembersPerReplica: 4}),
		"scaling: {lag_per_replica: 12000}":  byLag,
		"scaling: {lag_per_replica: 12_000}": byLag,
		"scaling:\n      lag_per_replica: ${env:LAG}": byLag,
	} {
		selection := settingsOf(t, entry+yaml).Selection
		assert.Equal(t, want, selection.Entries[0].Policy.Scaling, yaml)
		assert.EqualValues(t, 30, selection.Entries[0].Policy.DelayTarget.Seconds(), yaml)
		assert.False(t, selection.Default.Scaling.IsKnown(), yaml)
	}
}

func TestAMistakeInScalingIsNamed(t *testing.T) {
	t.Setenv("NOTHING", "")
	for yaml, words := range map[string]string{
		entry + "scaling: {lag_per_replica: 0}":                   "groups[0].scaling.lag_per_replica: 0 is not above zero",
		entry + "scaling: {lag_per_replica: -5}":                  "groups[0].scaling.lag_per_replica: -5 is not above zero",
		entry + "scaling: {members_per_replica: 0}":               "groups[0].scaling.members_per_replica: 0 is not above zero",
		entry + "scaling: {members_per_replica: -1}":              "groups[0].scaling.members_per_replica: -1 is not above zero",
		entry + "scaling: {lag_per_replica: }":                    "scaling.lag_per_replica has no value",
		entry + "scaling:\n      lag_per_replica: ${env:NOTHING}": "scaling.lag_per_replica has no value",
		entry + "scaling: {lag_per_replica: 12k}":                 "scaling.lag_per_replica",
		entry + "scaling: {lagThreshold: 10}":                     "lagThreshold",
		entry + "scaling: true":                                   "scaling: {}",
		entry + "scaling: false":                                  "delete it",
		entry + "lag_per_replica: 10":                             "lag_per_replica",
		"scaling: {}":                                             "entry under groups",
	} {
		_, err := decode(resolve(t, yaml))
		assert.ErrorContains(t, err, words, yaml)
	}
}

func TestTheDefaultFilterHidesOnlyKafkasOwnTopics(t *testing.T) {
	settings, err := SettingsOf(Default())
	require.NoError(t, err)
	for topic, reported := range map[string]bool{
		"orders": true, "a": true, "_": true, "_schemas": true, "_confluent-ksql-q-repartition": true, "__consumer_offsets": false,
	} {
		require.Equal(t, reported, settings.Selection.Topics.Admits(topic), topic)
	}
}
