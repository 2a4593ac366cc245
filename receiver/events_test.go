package receiver_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

type logsPipeline struct {
	consumertest.LogsSink
	refusing atomic.Bool
	refusals atomic.Int64
}

func (p *logsPipeline) ConsumeLogs(ctx context.Context, logs plog.Logs) error {
	if p.refusing.Load() {
		p.refusals.Add(1)
		return errors.New("the queue is full")
	}
	return p.LogsSink.ConsumeLogs(ctx, logs)
}

func (p *logsPipeline) await(t *testing.T, count int) (records []plog.LogRecord) {
	t.Helper()
	require.Eventually(t, func() bool { return p.LogRecordCount() >= count }, kafkatest.Patience, time.Millisecond)
	for _, logs := range p.AllLogs() {
		for _, record := range logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().All() {
			records = append(records, record)
		}
	}
	require.Len(t, records, count)
	return records
}

func (s *stage) withLogsPipeline() *logsPipeline {
	pipeline := new(logsPipeline)
	s.settings.Events = pipeline
	return pipeline
}

// stageStopped has groups that will page once they have been watched for the window and a third.
func (s *stage) stageStopped(groups ...string) {
	s.topic("orders", 0)
	s.fill("orders", 10)
	for _, group := range groups {
		s.commit(group, "orders", 3)
		s.expect(group)
	}
}

func TestAnIncidentIsARecordWithItsFactsThoughThePipelineRefusesAtFirst(t *testing.T) {
	s := newStage(t)
	const group = "bill\"ing\n<b>"
	s.stageStopped(group)
	pipeline := s.withLogsPipeline()
	pipeline.refusing.Store(true)
	s.everyInterval(2*stallAfter, func() { s.scrape() })
	require.Eventually(t, func() bool { return pipeline.refusals.Load() > 0 }, kafkatest.Patience, time.Millisecond)
	pipeline.refusing.Store(false)
	s.commit(group, "orders", 10)
	s.everyInterval(stallAfter, func() { s.scrape() })

	records := pipeline.await(t, 2)
	opened, closed := records[0], records[1]
	assert.Equal(t, "kafka.consumer_group.incident.opened ERROR", opened.EventName()+" "+opened.SeverityText())
	assert.Equal(t, "kafka.consumer_group.incident.closed INFO", closed.EventName()+" "+closed.SeverityText())
	assert.Contains(t, opened.Body().Str(), fmt.Sprintf("Group %q has an incident, stuck: ", s.prefix+group))
	assert.NotContains(t, opened.Body().Str(), ". ")
	facts := opened.Attributes().AsRaw()
	assert.NotEmpty(t, facts["action"])
	assert.Subset(t, facts, map[string]any{
		"kafka.cluster.alias": "test", "group": s.prefix + group, "kind": "stuck", "incident.severity": int64(2), "cause": "unknown",
		"since": opened.Timestamp().AsTime().Format(time.RFC3339),
	})
	lines := s.logs.FilterMessage(opened.Body().Str()).All()
	require.Len(t, lines, 1)
	assert.Subset(t, lines[0].ContextMap(), map[string]any{"event": opened.EventName(), "group": s.prefix + group, "kind": "stuck"})
	assert.Equal(t, 1, s.logs.FilterMessageSnippet("refuses events").Len())
}

func TestManyIncidentsAreAllRecordsAndFewLines(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "only the number of groups matters")
	var groups []string
	for i := range 600 {
		groups = append(groups, fmt.Sprint("g", i))
	}
	s.stageStopped(groups...)
	pipeline := s.withLogsPipeline()
	for range 4 {
		s.after(stallAfter)
	}

	pipeline.await(t, 600)
	assert.Len(t, pipeline.AllLogs(), 2)
	require.Equal(t, 21, s.logs.Len())
	assert.Equal(t, map[string]any{"incident.opened": int64(580)}, s.logs.All()[20].ContextMap())
}

func TestALogsPipelineCostsNoRequest(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "it counts requests")
	s.stageStopped("billing")
	var requests atomic.Int64
	s.fake.Intercept(func(kafkatest.Exchange) { requests.Add(1) })
	both := s.anotherReceiver()
	pipeline := both.withLogsPipeline()
	counts := map[*stage]int64{}
	s.everyInterval(2*stallAfter, func() {
		for _, r := range []*stage{s, both} {
			requests.Store(0)
			r.scrape()
			counts[r] = requests.Load()
		}
	})
	pipeline.await(t, 1)
	assert.Positive(t, counts[s])
	assert.Equal(t, counts[s], counts[both])
}

// An eventStore is a host, its one storage extension and that extension's client.
type eventStore struct {
	component.Component
	storage.Client
	values map[string][]byte
}

var eventStoreID = component.MustNewID("memory")

func (m *eventStore) GetExtensions() map[component.ID]component.Component {
	return map[component.ID]component.Component{eventStoreID: m}
}

func (m *eventStore) GetClient(context.Context, component.Kind, component.ID, string) (storage.Client, error) {
	return m, nil
}

func (m *eventStore) Close(context.Context) error { return nil }

func (m *eventStore) Batch(_ context.Context, operations ...*storage.Operation) error {
	for _, op := range operations {
		if op.Type == storage.Set {
			m.values[op.Key] = op.Value
		}
		op.Value = m.values[op.Key]
	}
	return nil
}

func TestRecentEventsOutlastARestartAndAreNotSentAgain(t *testing.T) {
	s := newStage(t)
	s.stageStopped("billing")
	var report *lag.Report
	s.host, s.settings.Storage, s.settings.Publish = &eventStore{values: map[string][]byte{}}, &eventStoreID, func(r *lag.Report) { report = r }
	s.everyInterval(2*stallAfter, func() { s.scrape() })
	require.Len(t, report.Recent, 1)
	before := report.Recent[0]

	s.anotherReceiver().after(interval)
	assert.Empty(t, report.Told)
	require.Len(t, report.Recent, 1)
	assert.Equal(t, before.Summary, report.Recent[0].Summary)
	assert.True(t, before.At.Equal(report.Recent[0].At))
}
