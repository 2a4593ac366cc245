package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
)

func TestListTakesThePagesFilters(t *testing.T) {
	s := newStage(t)
	s.CreateTopic(t, "bills", 0)
	s.Commit(t, "late", "orders", 100, 40)
	s.Commit(t, "mailer", "bills", 0)
	c, address := s.receiver(func() {})
	c.scrape(t.Context())

	for _, r := range []result{s.kafkalag("list", "--topic", "bills"), s.kafkalag("list", "--search", "BILL"), kafkalag(t, "list", "--url", address, "--status", "ok")} {
		require.Len(t, r.words(), 2, r.stderr)
		assert.Regexp(t, "^mailer ", r.words()[1])
	}
	assert.Equal(t, "No group fits the filter.\n", s.kafkalag("list", "--member", "gone").stdout)
	s.kafkalag("list", "--topic", "bils").assertFailed(t, exitError, "the choices are bills, orders")
	s.kafkalag("list", "--topic=").assertFailed(t, exitError, "--topic is empty")
	s.kafkalag("list", "--severity", "page").assertFailed(t, exitError, "ask one with --url")
	s.kafkalag("list", "--status", "stalled").assertFailed(t, exitError, "add --watch")

	assert.Contains(t, kafkalag(t, "report", "--url", address, "--since", "2020-01-01").stdout, "less time than was asked for")
	assert.Contains(t, kafkalag(t, "events", "--url", address, "--since", "2h", "--name", "gone").stdout, "No such event")
	kafkalag(t, "report", "--url", address, "--team", "pay").assertFailed(t, exitError, `team "pay" is unknown`)
	kafkalag(t, "events", "--url", address, "--since", "2").assertFailed(t, exitError, "write it like 7d")
	kafkalag(t, "report", "--url", address, "--page", "two").assertFailed(t, exitError, "write a number")
	kafkalag(t, "report").assertFailed(t, exitError, "--url")
}

func TestEventsComeOldestFirstAndAsText(t *testing.T) {
	t.Parallel()
	r := kafkalag(t, "events", "--url", answering(t, `{`+staleReport+`, "events": [
		{"name": "gone", "at": "2026-03-01T11:00:00Z", "summary": "It\u001b[2J left."}, {"name": "rebalanced", "at": "2026-03-01T10:00:00Z", "summary": "It has 2."}]}`))
	assert.Equal(t, []string{"2026-03-01 10:00:00 UTC rebalanced It has 2.", `2026-03-01 11:00:00 UTC gone It\x1b[2J left.`}, r.words())
	assert.Contains(t, r.stderr, "stale")
}

func TestAReviewSaysWhatIsUnknownAndWhereTheRestIs(t *testing.T) {
	t.Parallel()
	r := kafkalag(t, "report", "--url", answering(t, `{`+staleReport+`, "page": 1, "last_page": 3,
		"headroom": {"total": 250, "rows": [{"group": "a\n", "peak_rate": 90, "capacity_rate": 100, "capacity_used": 0.9}, {"group": "b", "peak_rate": 0.5}]},
		"unused": {"total": 1, "rows": [{"idle_since": "2026-02-01T00:00:00Z", "command": "kafka-consumer-groups.sh --delete --group junk"}]}}`))
	assert.Subset(t, r.words(), []string{
		`"a\n" 90 100 90%`, "b 0.5 unknown unknown", "# No sign of life at least since 2026-02-01.", "kafka-consumer-groups.sh --delete --group junk",
		"This is page 1 of 3. Add --page 2 for the next.",
	})
	assert.Contains(t, r.stdout, "(2 of 250)")
}

func TestAReplaysReviewHasItsPages(t *testing.T) {
	var answer struct {
		Incidents []history.Incident
		Review    api.Review
	}
	require.NoError(t, json.Unmarshal([]byte(kafkalag(t, "replay", shop, "--json").stdout), &answer))
	replayed, reviewed := map[string]time.Duration{}, map[string]time.Duration{}
	for _, i := range answer.Incidents {
		for _, page := range i.Pages {
			replayed[i.Group] += page.To.Or(answer.Review.To).Sub(page.From)
		}
	}
	for _, row := range answer.Review.ByCause.Rows[:answer.Review.Pages] {
		reviewed[row.Group] += row.Paged.Duration()
	}
	assert.Len(t, replayed, 2)
	assert.Equal(t, replayed, reviewed)
	assert.True(t, answer.Review.Complete)
	assert.Regexp(t, `(?s)\nReview, from .*\nbilling +stuck +members_gone +1 +4\dm .*No work for a week\nNone.\n$`, kafkalag(t, "replay", shop).stdout)
}

func TestAReplayTellsWhatCanBeDeleted(t *testing.T) {
	t.Parallel()
	rows := "time,group,topic,partition,committed,end,members\n"
	for step := range 9 * 48 {
		rows += fmt.Sprintf("%[1]d,it's junk,t,0,5,%[2]d,0\n%[1]d,live,t,0,%[2]d,%[2]d,1\n%[1]d,quiet,u,0,7,7,1\n", 1_772_323_200+1800*step, 100+step)
	}
	path := filepath.Join(t.TempDir(), "offsets.csv")
	require.NoError(t, os.WriteFile(path, []byte(rows), 0o600))
	lines := kafkalag(t, "replay", path).words()
	assert.Equal(t, []string{
		"# Deleting a group deletes its offsets. Ask its owners first whether it runs only now and then.", "# No sign of life at least since 2026-03-01.",
		`kafka-consumer-groups.sh --bootstrap-server "$KAFKA_BROKERS" --delete --group 'it'\''s junk'`,
	}, lines[len(lines)-3:])
}

func TestKafkasTroubleAndOutagesComeFirstAndEachTimeIsNamed(t *testing.T) {
	t.Parallel()
	list := kafkalag(t, "list", "--url", answering(t, `{`+staleReport+`,
		"incidents": [{"kind": "partitions_offline", "since": "2026-03-01T11:50:00Z", "summary": "It lacks broker 2."}], "groups": [
		{"name": "a", "severity": 2, "incident": {"kind": "stuck", "cause": "all_hung", "began": "2026-03-01T11:55:00Z", "began_earlier": true,
			"paged": "2026-03-01T11:59:00Z", "outage": "2026-03-01T11:55:00Z", "outage_summary": "They share a host"}},
		{"name": "b", "severity": 2, "topics": [{"retention_headroom_seconds": 2100}], "incident": {"kind": "data_at_risk", "cause": "unknown"}}]}`)).words()
	assert.Equal(t, []string{"The cluster: partitions_offline for 10m", "It lacks broker 2.", "", "An outage has 1 group of this list", "They share a host."}, list[:5])
	assert.Subset(t, list, []string{"a: stuck for at least 5m, paged 1m ago, cause all_hung", "b: data_at_risk with 35m left, cause unknown"})
}

func TestWatchFitsTheScreenWithTheWorstFirst(t *testing.T) {
	t.Parallel()
	groups := ""
	for i := range 100 {
		groups += fmt.Sprintf(`{"name": "%s%d", "status": "ok", "severity": 0}, `, strings.Repeat("長", 40), i)
	}
	address := answering(t, `{`+staleReport+`, "groups": [`+groups+`{`+strings.ReplaceAll(pagingGroup, `i\u001b[2J`, "pod")+`}]}`)
	for width := 40; width <= 200; width += 7 {
		ctx, interrupt := context.WithCancel(t.Context())
		var drawn string
		screen := output{terminal: true, colour: true, size: func() (int, int) { return width, 24 }, Writer: onWrite(func(text string) {
			if strings.HasPrefix(text, "\x1b[H") {
				drawn = paints.ReplaceAllString(strings.NewReplacer("\x1b[H", "", "\x1b[2K", "", "\x1b[J", "").Replace(text), "")
				interrupt()
			}
		})}
		require.Zero(t, run(ctx, []string{"list", "--watch", "--url", address}, screen, screen))
		assert.LessOrEqual(t, strings.Count(drawn, "\n"), 23)
		for line := range strings.SplitSeq(drawn, "\n") {
			assert.LessOrEqual(t, columns(line), width, line)
		}
		assert.Regexp(t, `(?s)\nGROUP [^\n]*\nindexer [^\n]*page .*長….* more groups\n.*Look at offset 17\.$`, drawn)
		assert.Equal(t, strings.Contains(drawn, "pod@"), strings.Contains(drawn, "pod@10.0.0.7"), "a host is whole or not there")
	}
}
