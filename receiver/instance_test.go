package receiver

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/configtest"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestEventsComeAloneOrBesideMetricsFromOneInstance(t *testing.T) {
	for name, withMetrics := range map[string]bool{"alone": false, "beside metrics": true} {
		t.Run(name, func(t *testing.T) {
			fake := kafkatest.NewFake(t, "any cluster would do")
			fake.CreateTopic(t, "orders", 0)
			fake.Produce(t, "orders", 0, kafkatest.Records{Count: 10})
			fake.Commit(t, "billing", "orders", 3)
			cfg := configtest.Valid(t, "{brokers: '"+fake.Addrs()[0]+"', collection_interval: 100ms, stall_after: 300ms, initial_delay: 0s, groups: [{name: billing}]}")
			factory, set := NewInstances(), receivertest.NewNopSettings(metadata.Type)
			events, metrics := new(consumertest.LogsSink), new(consumertest.MetricsSink)

			forLogs, err := factory.CreateLogs(t.Context(), set, cfg, events)
			require.NoError(t, err)
			signals := []component.Component{forLogs}
			if withMetrics {
				forMetrics, err := factory.CreateMetrics(t.Context(), set, cfg, metrics)
				require.NoError(t, err)
				require.Same(t, forLogs, forMetrics)
				signals = append(signals, forMetrics)
			}
			for _, r := range signals {
				require.Nil(t, r.(*instance).controller, "it runs before all its pipelines do")
				require.NoError(t, r.Start(t.Context(), componenttest.NewNopHost()))
			}
			require.Eventually(t, func() bool { return events.LogRecordCount() > 0 }, time.Minute, 10*time.Millisecond)
			for _, r := range signals {
				require.NoError(t, r.Shutdown(t.Context()))
			}

			assert.Equal(t, "kafka.consumer_group.incident.opened", events.AllLogs()[0].ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().At(0).EventName())
			assert.Equal(t, withMetrics, metrics.DataPointCount() > 0)
		})
	}
}
