package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func getJSON[Body api.HistoryBody | api.ReviewBody](t *testing.T, url string) (body Body) {
	t.Helper()
	kafkatest.Await(t, func(ctx context.Context) error {
		text, err := kafkatest.Get(ctx, url)
		if err != nil {
			return err
		}
		return json.Unmarshal(text, &body)
	})
	return body
}

// background runs work with a client of its own until the test ends.
func background(t *testing.T, work func(context.Context, *kgo.Client), options ...kgo.Opt) {
	client, err := kgo.NewClient(append(kafka.ClientOptions(), options...)...)
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() { work(t.Context(), client) })
	t.Cleanup(func() { running.Wait(); client.Close() })
}

// produceSteadily goes by the clock, so that a busy machine changes no rate.
func produceSteadily(t *testing.T, topic string, perSecond int) {
	background(t, func(ctx context.Context, client *kgo.Client) {
		for due := time.Now(); ctx.Err() == nil; due = due.Add(time.Second / time.Duration(perSecond)) {
			time.Sleep(time.Until(due))
			client.Produce(ctx, &kgo.Record{Topic: topic}, nil)
		}
	}, kgo.ProducerLinger(50*time.Millisecond))
}

// consumeAtMost reads the topic of the group's name.
func consumeAtMost(t *testing.T, group string, perSecond int) {
	background(t, func(ctx context.Context, client *kgo.Client) {
		for due := time.Now(); ctx.Err() == nil; {
			records := client.PollRecords(ctx, 10).Records()
			if idle := time.Now().Add(-time.Second / 2); due.Before(idle) {
				due = idle
			}
			due = due.Add(time.Duration(len(records)) * time.Second / time.Duration(perSecond))
			time.Sleep(time.Until(due))
			client.MarkCommitRecords(records...)
		}
	}, kgo.ConsumerGroup(group), kgo.ConsumeTopics(group), kgo.AutoCommitMarks(), kgo.AutoCommitInterval(200*time.Millisecond))
}

func requireNeverFalls(t *testing.T, b *browser, site, group string) {
	t.Helper()
	for _, over := range []string{"hour", "day", "week"} {
		highest := 0.0
		for _, p := range getJSON[api.HistoryBody](t, site+api.GroupPath(group)+"/history?range="+over).Points {
			if p.Lag != nil {
				require.GreaterOrEqual(t, *p.Lag, highest, "%s, at %s", over, p.At)
				highest = *p.Lag
			}
		}
		b.open(site + "?group=" + group + "&range=" + over)
		heights := regexp.MustCompile(` ([\d.]+)H`).FindAllStringSubmatch(b.eval(`document.querySelector("`+lagGraph+` path").getAttribute("d")`), -1)
		require.Greater(t, len(heights), 2)
		top := 100.0
		for _, height := range heights {
			y, err := strconv.ParseFloat(height[1], 64)
			require.NoError(t, err)
			require.LessOrEqual(t, y, top, over)
			top = y
		}
	}
}

const (
	lagGraph = ".graphs figure:nth-child(2) .graph"
	// shownLag has the time of the point whose values are shown, and its lag as the reader sees it.
	shownLag = `((graph) => places()[graph.getAttribute("aria-valuenow")][2] + " " + graph.closest("figure").querySelector(".key span").innerText)(document.querySelector("` + lagGraph + `"))`
)

// requireShowsTheAPIsValue returns the time of the point that is shown.
func requireShowsTheAPIsValue(t *testing.T, b *browser, site, group string) time.Time {
	t.Helper()
	var milliseconds, shown int64
	_, err := fmt.Sscan(strings.ReplaceAll(b.eval(shownLag), ",", ""), &milliseconds, &shown)
	require.NoError(t, err)
	for _, p := range getJSON[api.HistoryBody](t, site+api.GroupPath(group)+"/history?range=hour").Points {
		if p.At.Sub(time.UnixMilli(milliseconds)).Abs() < 50*time.Millisecond {
			require.Equal(t, *p.Lag, float64(shown))
			return p.At
		}
	}
	require.FailNow(t, "the API has no such point")
	return time.Time{}
}

// Both consumers can read 100 records a second, and begin with a backlog. Nobody reads for the third group.
func TestTheGraphsAndTheReviewOfRealConsumers(t *testing.T) {
	t.Parallel()
	prefix, addr := kafkatest.Prefix(), freeAddr()
	light, heavy, dead, site := prefix+"light", prefix+"heavy", prefix+"dead", "http://"+addr
	for name, backlog := range map[string]int{light: 3000, heavy: 500} {
		kafka.CreateTopic(t, name, 0)
		kafka.Produce(t, name, 0, kafkatest.Records{Count: backlog, At: time.Now()})
		kafka.Commit(t, name, name, 0)
	}
	kafka.Commit(t, dead, heavy, 0)
	overlay, store := fmt.Sprintf("receivers: {kafka_lag: {collection_interval: 1s, group_match: %s, groups: [{name: %s, stall_after: 6s}], http: {endpoint: '%s'}}}", prefix, dead, addr), "STORAGE_DIR="+t.TempDir()
	c := startCollector(t, "direct.yaml", kafka.Addrs(), overlay, store)
	kafkatest.Await(t, func(context.Context) error {
		rows := getJSON[api.ReviewBody](t, site+api.ReviewPath).Headroom.Rows
		if len(rows) < 3 || rows[0].Used != nil {
			return fmt.Errorf("before any group was pushed, the headroom is %v", rows)
		}
		return nil
	})
	began := getJSON[api.HistoryBody](t, site+api.GroupPath(dead)+"/history").Points[0].At
	for name, traffic := range map[string]int{light: 10, heavy: 90} {
		consumeAtMost(t, name, 100)
		produceSteadily(t, name, traffic)
	}

	time.Sleep(time.Until(began.Add(20 * time.Second))) // for points to choose among
	b := startBrowser(t, laptop)
	b.open(site + "?group=" + dead)
	b.eval(`document.querySelector("` + lagGraph + `").scrollIntoView({block: "center"})`)
	b.mouse(lagGraph, pause(0))
	middle := requireShowsTheAPIsValue(t, b, site, dead)
	assert.WithinDuration(t, began.Add(time.Since(began)/2), middle, 5*time.Second)
	b.eval(`addEventListener("refreshed", () => window.refreshed = true)`)
	b.await("window.refreshed", "true")
	assert.WithinDuration(t, middle, requireShowsTheAPIsValue(t, b, site, dead), 50*time.Millisecond, "a refresh keeps the time")
	b.press(lagGraph, arrowLeft+arrowLeft+arrowLeft+arrowRight)
	assert.WithinRange(t, requireShowsTheAPIsValue(t, b, site, dead), middle.Add(-6*time.Second), middle.Add(-time.Second))
	b.touch(lagGraph)
	assert.WithinDuration(t, began.Add(time.Since(began)/2), requireShowsTheAPIsValue(t, b, site, dead), 5*time.Second)

	// The first scrapes have become a minute by then.
	time.Sleep(time.Until(began.Add(100 * time.Second)))
	requireNeverFalls(t, b, site, dead)
	used := func() map[string]float64 {
		shares := map[string]float64{}
		for _, row := range getJSON[api.ReviewBody](t, site+api.ReviewPath).Headroom.Rows {
			if row.Capacity != nil {
				assert.InDelta(t, 100, *row.Capacity, 15, row.Group)
				shares[row.Group] = *row.Used
			}
		}
		return shares
	}
	shares := used()
	t.Log("capacity used:", shares)
	assert.InDeltaMapValues(t, map[string]float64{light: 0.1, heavy: 0.9}, shares, 0.15)
	report := start(t, nil, commandBinary, "report", "--url", site)
	require.Zero(t, report.wait())
	assert.Regexp(t, `(?s)less time than was asked for.*`+dead+` +stuck +\w+ +1 .*`+heavy+` +\d+ +\d+ +\d+%\n`+light+` .*`+dead+` +\d+ +unknown +unknown`, report.output(t))

	b.open(site + "?view=incidents")
	b.press("tbody a", enter)
	b.awaitText("It paged: Stuck.")
	incident := b.eval("location.href")
	b.press("#copy", enter)
	b.eval(`document.body.append(Object.assign(document.createElement("textarea"), {id: "pasted"}))`)
	b.press("#pasted", control+"v")
	assert.Contains(t, b.eval("pasted.value"), "## `"+dead+"`: Stuck")
	assert.Empty(t, b.complaints())

	require.Zero(t, c.stop())
	startCollector(t, "direct.yaml", kafka.Addrs(), overlay, store)
	kafkatest.Await(t, func(context.Context) error {
		if points := getJSON[api.HistoryBody](t, site+api.GroupPath(dead)+"/history?range=week").Points; len(points) < 6 || points[0].At.Sub(began).Abs() > time.Second {
			return fmt.Errorf("the week is %v", points)
		}
		return nil
	})
	requireNeverFalls(t, b, site, dead)
	assert.Len(t, used(), 2)
	b.open(incident)
	b.awaitText("It is still open.")
}
