package series

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
)

func TestEveryMetricHasAReader(t *testing.T) {
	var config metadata.MetricsBuilderConfig
	switches := reflect.ValueOf(&config.Metrics).Elem()
	for _, metric := range switches.Fields() {
		metric.FieldByName("Enabled").SetBool(true)
	}
	metrics := Metrics(config, "prod", lag.Shard{})
	require.Len(t, metrics, switches.NumField())
	require.Len(t, readers, len(metrics))
	for _, m := range metrics {
		require.Contains(t, readers, m.Name)
		require.Equal(t, "kafka.cluster.alias", m.Constants[0].Name, m.Name)
		require.LessOrEqual(t, len(m.Keys), len(Attributes{}), m.Name)
	}
}
