package exposition

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/series"
)

const interval = 15 * time.Second

func newHandler(t testing.TB, now *time.Duration, config metadata.MetricsBuilderConfig) *Handler {
	h, err := NewHandler(series.Metrics(config, `pr"od`, lag.Shard{Index: 1, Count: 2}), interval, func() lag.Moment { return lag.Moment{Monotonic: *now} })
	require.NoError(t, err)
	return h
}

// scrapeOf has healthy groups that each read 5 topics of 10 partitions.
func scrapeOf(commits int) series.Scrape {
	report := &lag.Report{Up: true}
	for g := range commits / 50 {
		group := lag.GroupReport{Name: fmt.Sprint("group-", g), State: lag.Stable, Protocol: lag.Classic}
		for t := range 5 {
			var partitions []lag.PartitionLag
			for i := range int32(10) {
				wait := lag.Known(time.Duration(g*50+t*10+int(i)) * time.Millisecond)
				partitions = append(partitions, lag.PartitionLag{
					Index: i, Backlog: lag.Known(lag.Backlog{Unread: 5}), TimeLag: wait, DrainTime: wait, Status: lag.OK,
				})
			}
			group.Topics = append(group.Topics, lag.GroupTopic{Name: fmt.Sprint("topic-", t), Partitions: lag.Pack(partitions...)})
		}
		report.Groups = append(report.Groups, group)
	}
	return series.Scrape{Report: report, Failures: 3}
}

func request(encoding string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, "/metrics", nil)
	r.Header.Set("Accept-Encoding", encoding)
	return r
}

func get(h *Handler, encoding string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, request(encoding))
	return w
}

func TestTextHonoursSwitchesAndEscapesNames(t *testing.T) {
	config := metadata.NewDefaultMetricsBuilderConfig()
	config.Metrics.KafkaConsumerGroupDrainTime.Enabled = false
	h, scrape := newHandler(t, new(time.Duration), config), scrapeOf(50)
	scrape.Groups[0].Name = "a\"} 1\nb\\\xff"
	h.Publish(scrape)

	text := get(h, "").Body.String()
	assert.Contains(t, text, "\n"+`kafka_consumer_group_time_lag_seconds{kafka_cluster_alias="pr\"od",group="a\"} 1\nb\\�",topic="topic-1",partition="2"} 0.012`+"\n")
	assert.Contains(t, text, "# TYPE kafka_lag_scrape_failures_total counter\n"+`kafka_lag_scrape_failures_total{kafka_cluster_alias="pr\"od",shard="1"} 3`+"\n")
	assert.NotContains(t, text, "kafka_consumer_group_drain_time_seconds")
	assert.NotContains(t, text, "kafka_consumer_group_lost", "a family with no series")
}

func TestGzipIsSentOnlyWhereItIsAccepted(t *testing.T) {
	h := newHandler(t, new(time.Duration), metadata.NewDefaultMetricsBuilderConfig())
	h.Publish(scrapeOf(1000))
	text := get(h, "").Body.String()
	for encoding, zipped := range map[string]bool{"gzip": true, "br, GZip; q=0.5": true, "gzip;q=0": false, "identity": false} {
		w := get(h, encoding)
		require.Equal(t, strconv.Itoa(w.Body.Len()), w.Header().Get("Content-Length"), encoding)
		require.Equal(t, zipped, w.Header().Get("Content-Encoding") == "gzip", encoding)
		var body io.Reader = w.Body
		if zipped {
			var err error
			body, err = gzip.NewReader(body)
			require.NoError(t, err)
		}
		got, err := io.ReadAll(body)
		require.NoError(t, err)
		require.Equal(t, text, string(got), encoding)
	}
}

func TestOnlyACurrentReportIsServed(t *testing.T) {
	var now time.Duration
	h := newHandler(t, &now, metadata.NewDefaultMetricsBuilderConfig())
	require.Equal(t, http.StatusServiceUnavailable, get(h, "").Code)
	h.Publish(scrapeOf(50))
	now = 3 * interval
	require.Equal(t, http.StatusOK, get(h, "").Code)
	now += time.Second
	stale := get(h, "")
	require.Equal(t, http.StatusServiceUnavailable, stale.Code)
	require.Contains(t, stale.Body.String(), "46s ago")
}

// A stalledWriter takes nothing until it is told to.
type stalledWriter struct {
	http.ResponseWriter
	stalled func()
	resume  chan struct{}
}

func (w stalledWriter) Write(text []byte) (int, error) {
	w.stalled()
	<-w.resume
	return w.ResponseWriter.Write(text)
}

func TestStalledReadersHoldUpNobodyAndKeepFewPages(t *testing.T) {
	h, scrape := newHandler(t, new(time.Duration), metadata.NewDefaultMetricsBuilderConfig()), scrapeOf(10_000)
	var (
		answers          []*httptest.ResponseRecorder
		stalled, readers sync.WaitGroup
	)
	resume := make(chan struct{})
	for range keptPages + 2 {
		h.Publish(scrape)
		w := httptest.NewRecorder()
		answers = append(answers, w)
		stalled.Add(1)
		readers.Go(func() { h.ServeHTTP(stalledWriter{w, sync.OnceFunc(stalled.Done), resume}, request("")) })
		stalled.Wait()
	}
	whole, page := get(h, "").Body.Len(), h.pages[keptPages-1]
	get(h, "gzip")
	require.Same(t, page, h.pages[keptPages-1], "readers of one report share its page")
	close(resume)
	readers.Wait()
	for i, w := range answers {
		require.Equal(t, i >= 2, w.Body.Len() == whole, "reader %d", i)
		require.Equal(t, strconv.Itoa(whole), w.Header().Get("Content-Length"))
	}
	h.Publish(scrape)
	get(h, "gzip")
	require.Len(t, h.pages, 1, "a page that nobody reads is not kept")
}

func BenchmarkRender(b *testing.B) {
	for _, commits := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(commits, " commits"), func(b *testing.B) {
			h, scrape := newHandler(b, new(time.Duration), metadata.NewDefaultMetricsBuilderConfig()), scrapeOf(commits)
			for b.Loop() {
				render(h.families, &scrape, 0)
			}
		})
	}
}
