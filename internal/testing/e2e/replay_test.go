package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

type replayed struct {
	Gaps      []history.Gap
	Incidents []history.Incident
}

func runReplay(user shell, args ...string) (answer replayed) {
	output := user.run(append([]string{absolute(user.T, commandBinary), "replay", "--json"}, args...)...)
	require.NoError(user, json.Unmarshal([]byte(output), &answer), output)
	return answer
}

// pages returns when each group's pages began.
func (r replayed) pages() map[string][]time.Time {
	pages := map[string][]time.Time{}
	for _, incident := range r.Incidents {
		for _, page := range incident.Pages {
			pages[incident.Group] = append(pages[incident.Group], page.From)
		}
	}
	return pages
}

func TestReplayHasThePagesOfALiveReceiver(t *testing.T) {
	t.Parallel()
	const interval = 2 * time.Second
	prefix, status := kafkatest.Prefix(), freeAddr()
	topic, prompt, hung, gone := prefix+"orders", prefix+"prompt", prefix+"hung", prefix+"gone"
	kafka.CreateTopic(t, topic, 0)
	members := map[string]*kafkatest.Member{}
	for _, group := range []string{prompt, hung, gone} {
		members[group] = kafka.Join(t, kafkatest.Classic, group, topic)
		members[group].Commit(t, topic, 0)
	}
	user := shell{T: t, dir: t.TempDir()}
	overlay := fmt.Sprintf("receivers: {kafka_lag: {collection_interval: %s, stall_after: 12s, group_match: %s, http: {endpoint: %q}}}", interval, prefix, status)
	user.write("collector.yaml", overlay)
	c := startCollector(t, "kafka-exporter.yaml", kafka.Addrs(), overlay)

	// One job keeps our own names, and the other kafka_exporter's.
	job := func(name, keep string) string {
		return fmt.Sprintf("\n- {job_name: %s, static_configs: [{targets: [%q]}], metric_relabel_configs: [{source_labels: [__name__], regex: %q, action: keep}]}", name, c.addr, keep)
	}
	user.write("prometheus.yml", "global: {scrape_interval: 1s}\nscrape_configs:"+job("ours", "kafka_(consumer_group|partition)_.*")+job("exporter", "kafka_(consumergroup|topic)_.*"))
	p := &prometheus{addr: freeAddr()}
	p.start(t, user.dir)
	p.query("kafka_consumergroup_members").awaitValue(t, "", labels{"consumergroup": gone}, 1)
	p.query("kafka_consumer_group_members").awaitValue(t, "", labels{"group": gone}, 1)

	ticks := time.Tick(interval / 4)
	for end := int64(10); end <= 700; end += 10 {
		<-ticks
		kafka.Produce(t, topic, 0, kafkatest.Records{Count: 10})
		for _, member := range members {
			member.Commit(t, topic, end)
		}
		if end == 240 {
			members[gone].Leave(t)
			delete(members, gone)
			delete(members, hung)
		}
	}

	live := map[string]time.Time{}
	body, err := kafkatest.Get(t.Context(), "http://"+status+"/api/v1/events")
	require.NoError(t, err)
	var recent struct{ Events []lag.Event }
	require.NoError(t, json.Unmarshal(body, &recent))
	for _, e := range recent.Events { // newest first
		if e.Incident != nil && e.Incident.Severity == lag.Page {
			live[e.Group] = e.At
		}
	}
	require.Len(t, live, 2, "%s", body)
	for _, match := range []string{"job=ours", "job=exporter", "job=~.+"} {
		pages := runReplay(user, "--prometheus", p.addr, "--match", match, "--config", "collector.yaml", "--save", "habits.json.gz").pages()
		require.Len(t, pages, 2, match)
		for _, group := range []string{hung, gone} {
			require.Len(t, pages[group], 1, match)
			t.Log(match, group, pages[group][0].Sub(live[group]))
			assert.WithinDuration(t, live[group], pages[group][0], 2*interval, match)
		}
	}
	withHabits := fmt.Sprintf("receivers: {kafka_lag: {collection_interval: 1s, group_match: %s, habits_file: %q}}", prefix, user.dir+"/habits.json.gz")
	startCollector(t, "direct.yaml", kafka.Addrs(), withHabits).metrics.awaitValue(t, lagSeries, labels{"group": gone}, 460)
}

// A past is four hours of minutes. In it billing is prompt, but for a stall from minute 180 to 210. Nothing was scraped
// from minute 60 to 90, and the first replica is gone for good from minute 120.
type past struct {
	start   time.Time
	metrics pmetric.Metrics
}

func (p past) add(name string, with labels, value func(commit, end int64) int64) {
	metric := p.metrics.ResourceMetrics().AppendEmpty().ScopeMetrics().AppendEmpty().Metrics().AppendEmpty()
	metric.SetName(name)
	points := metric.SetEmptyGauge().DataPoints()
	for replica, delay := range []time.Duration{40 * time.Second, 10 * time.Second} {
		for minute := range 240 {
			if minute >= 60 && minute < 90 || replica == 0 && minute >= 120 {
				continue
			}
			since := time.Duration(minute)*time.Minute + delay
			end := 10 * int64(since.Seconds())
			commit := end + int64(minute%3-1)*20 // at times beyond the end, which was read first
			if minute >= 180 && minute < 210 {
				commit = 10 * 180 * 60
			}
			point := points.AppendEmpty()
			point.SetTimestamp(pcommon.NewTimestampFromTime(p.start.Add(since)))
			point.SetIntValue(value(commit, end))
			point.Attributes().PutInt("pod", int64(replica))
			for label, text := range with {
				point.Attributes().PutStr(label, text)
			}
		}
	}
}

func TestReplayReadsEachMonitorsSeries(t *testing.T) {
	t.Parallel()
	user, p := shell{T: t, dir: t.TempDir()}, &prometheus{addr: freeAddr()}
	user.write("prometheus.yml", "")
	p.start(t, user.dir, "--web.enable-otlp-receiver")

	recorded := past{time.Now().Add(-5 * time.Hour).Truncate(time.Minute), pmetric.NewMetrics()}
	values := map[string]func(commit, end int64) int64{
		"commit": func(commit, _ int64) int64 { return commit },
		"end":    func(_, end int64) int64 { return end },
		"lag":    func(commit, end int64) int64 { return max(end-commit, 0) },
	}
	monitors := map[string]string{ // the labels of a group, a topic and a partition, and then the metrics
		"exporter":  "consumergroup topic partition commit=kafka_consumergroup_current_offset end=kafka_topic_partition_current_offset",
		"kminion":   "group_id topic_name partition_id lag=kminion_kafka_consumer_group_topic_partition_lag end=kminion_kafka_topic_partition_high_water_mark",
		"contrib":   "group topic partition commit=kafka_consumer_group_offset_ratio end=kafka_partition_current_offset_ratio",
		"consumers": "group topic partition commit=kafka_consumer_group_offset_ratio lag=kafka_consumer_group_lag_ratio",
	}
	for cluster, text := range monitors {
		words := strings.Fields(text)
		for _, metric := range words[3:] {
			tells, name, _ := strings.Cut(metric, "=")
			with := labels{"cluster": cluster, words[0]: "billing", words[1]: "orders", words[2]: "0"}
			if tells == "end" {
				delete(with, words[0])
			}
			recorded.add(name, with, values[tells])
		}
	}
	body, err := (&pmetric.ProtoMarshaler{}).MarshalMetrics(recorded.metrics)
	require.NoError(t, err)
	kafkatest.Await(t, func(ctx context.Context) error {
		_, err := kafkatest.Get(ctx, "http://"+p.addr+"/-/ready")
		return err
	})
	response, err := http.Post("http://"+p.addr+"/api/v1/otlp/v1/metrics", "application/x-protobuf", bytes.NewReader(body))
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)

	for cluster := range monitors {
		answer := runReplay(user, "--prometheus", p.addr, "--match", "cluster="+cluster)
		require.Len(t, answer.Incidents, 1, cluster)
		require.Len(t, answer.pages()["billing"], 1, cluster)
		assert.WithinRange(t, answer.pages()["billing"][0], recorded.start.Add(183*time.Minute), recorded.start.Add(189*time.Minute), cluster)
		assert.True(t, slices.EqualFunc(answer.Gaps, []time.Duration{60 * time.Minute}, func(gap history.Gap, from time.Duration) bool {
			return gap.From.Equal(recorded.start.Add(from))
		}), "%s: %v", cluster, answer.Gaps)
	}
	output, err := user.try(absolute(t, commandBinary), "replay", "--prometheus", p.addr)
	require.Error(t, err)
	assert.Contains(t, output, `differ in cluster ["consumers" "contrib" "exporter" "kminion"]`)
}
