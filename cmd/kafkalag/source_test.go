package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// receiver is an engine and its API behind a proxy's prefix. It scrapes when the test says so.
func (s stage) receiver(afterRequest func()) (c *cluster, address string) {
	o := options{bootstrapServers: s.Addrs(), uncommitted: "earliest", interval: durationFlag{time.Minute}}
	source, err := o.kafkaSource(nil, false)
	require.NoError(s.t, err)
	s.t.Cleanup(source.close)
	server := httptest.NewServer(http.StripPrefix("/lag", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		source.cluster.site.ServeHTTP(w, r)
		afterRequest()
	})))
	s.t.Cleanup(server.Close)
	return source.cluster, server.URL + "/lag/"
}

func TestAReceiverAddsItsVerdict(t *testing.T) {
	s := newStage(t)
	s.Commit(t, "late", "orders", 100, 40)
	c, address := s.receiver(func() {})
	kafkalag(t, "list", "--url", address).assertFailed(t, exitError, "the first scrape has not ended")
	c.scrape(t.Context())

	for _, typed := range []string{address, strings.TrimPrefix(address, "http://"), address + "?group=late", address + "api/v1/groups"} {
		list := kafkalag(t, "list", "--url", typed)
		require.Zero(t, list.status, list.stderr)
		assert.Regexp(t, "^late .*behind 0 60 2h", list.words()[1])
		assert.Empty(t, list.stderr)
	}
	assert.Contains(t, kafkalag(t, "describe", "late", "--url", address).words(), "TOPIC PARTITION STATUS COMMIT END LAG TIME-LAG LOST OWNER")
	kafkalag(t, "describe", "lat", "--url", address).assertFailed(t, exitError, `did you mean "late"?`)

	s.Kill(t, 0, 1, 2)
	c.scrape(t.Context())
	for _, args := range [][]string{{"list"}, {"describe", "late"}, {"wait", "late"}} {
		kafkalag(t, append(args, "--url", address)...).assertFailed(t, exitError, "the receiver cannot read Kafka: broker")
	}
}

func TestWaitDoesNotPassOnAReportFromBeforeItBegan(t *testing.T) {
	s := newStage(t)
	s.Commit(t, "sink", "orders", 100, 100)
	var (
		c          *cluster
		scraping   atomic.Bool
		oneAtATime sync.Mutex
	)
	c, address := s.receiver(func() {
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		if scraping.Load() {
			c.scrape(context.Background())
		}
	})
	c.scrape(t.Context())
	s.Produce(t, "orders", 0, kafkatest.Records{Count: 5})
	wait := func(timeout string) result {
		return kafkalag(t, "wait", "sink", "--url", address, "--interval", "20ms", "--timeout", timeout)
	}
	wait("200ms").assertFailed(t, exitTimeUp, "no report since the wait began")

	s.Commit(t, "sink", "orders", 105, 100)
	scraping.Store(true)
	assert.Zero(t, wait("1m").status)
}

// answering is a receiver that gives one body, with a severity and an incident.
func answering(t *testing.T, body string) (address string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) }))
	t.Cleanup(server.Close)
	return server.URL
}

const pagingGroup = `"name": "indexer", "state": "stable", "status": "stalled", "statuses": {"stalled": 1}, "members": 1, "lag_sum": 5, "lost_sum": 0,
	"time_lag_max_seconds": 279, "delay_target_seconds": 60, "severity": 2, "team": "search", "commit_period_seconds": 5,
	"usual_wait_seconds": 6, "last_active": "2026-03-01T11:52:00Z", "outlook": "It pages now.",
	"worst_partition": {"owner": {"client_id": "i\u001b[2J", "client_host": "/10.0.0.7"}},
	"incident": {"kind": "stuck", "cause": "poison_record", "since": "2026-03-01T11:56:00Z", "summary": "i\u001b[2J is stuck.", "action": "Look at offset 17."}`

const staleReport = `"up": true, "scraped_at": "2026-03-01T12:00:00Z", "age_seconds": 300, "stale": true, "shard": {"index": 1, "count": 3}`

func TestAnIncidentIsShownWithItsCauseAndAction(t *testing.T) {
	t.Parallel()
	list := kafkalag(t, "list", "--url", answering(t, `{`+staleReport+`, "groups": [{"name": "retired", "status": "data_lost", "severity": 0}, {`+pagingGroup+`}]}`))
	assert.Equal(t, []string{
		"GROUP TEAM SEVERITY STATUS MEMBERS LAG TIME-LAG LOST RETENTION-LEFT OWNER",
		`indexer search page stalled 1 5 4m39s 0 - "i\x1b[2J@10.0.0.7"`,
		"retired - fine data_lost ? - - - - -",
		"",
		"indexer: stuck for 4m, cause poison_record",
		`i\x1b[2J is stuck.`,
		"Look at offset 17.",
	}, list.words())
	assert.Contains(t, list.stderr, "stale: the receiver made it 5m ago")
	assert.Contains(t, list.stderr, "shard 1 of 3")

	describe := kafkalag(t, "describe", "indexer", "--url", answering(t, `{`+staleReport+`, `+pagingGroup+`}`))
	assert.Subset(t, describe.words(), []string{
		"indexer: state stable, 1 member, team search, commits every 5s, delay target 1m", "severity: page",
		"incident: stuck for 4m, cause poison_record", "Look at offset 17.",
		"outlook: It pages now.", "usual wait at this hour: 6s; last progress 8m ago",
	})
	assertOnlyText(t, describe)
}

func TestATerminalIsRedrawnAndGivenBack(t *testing.T) {
	t.Parallel()
	address := answering(t, `{`+staleReport+`, "groups": [{`+pagingGroup+`}]}`)
	for _, colour := range []bool{true, false} {
		ctx, interrupt := context.WithCancel(t.Context())
		var written strings.Builder
		screen := output{terminal: true, colour: colour, size: func() (int, int) { return 14, 16 }, Writer: onWrite(func(text string) {
			if written.WriteString(text); strings.Count(written.String(), "\x1b[H") == 2 {
				interrupt()
			}
		})}
		assert.Zero(t, run(ctx, []string{"list", "--watch", "--interval", "1ms", "--url", address}, screen, screen))
		live, after, left := strings.Cut(written.String(), "\x1b[?25h\x1b[?1049l")
		require.True(t, left)
		assert.Contains(t, live, "and 5 more li")
		assert.Contains(t, after, "  Look at\n  offset 17.\n")
		assert.Equal(t, colour, strings.Contains(written.String(), "\x1b[1;31mstalled"))
	}
}
