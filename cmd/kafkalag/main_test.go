package main

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

type result struct {
	status         int
	stdout, stderr string
}

func kafkalag(t *testing.T, args ...string) result {
	var stdout, stderr strings.Builder
	status := run(t.Context(), args, output{Writer: &stdout}, output{Writer: &stderr})
	return result{status, stdout.String(), stderr.String()}
}

// words returns the output with one space between columns.
func (r result) words() (lines []string) {
	for line := range strings.Lines(r.stdout) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

func (r result) assertFailed(t *testing.T, status int, words string) {
	t.Helper()
	assert.Equal(t, status, r.status, r.stderr)
	assert.Empty(t, r.stdout)
	assert.Contains(t, r.stderr, words)
	assert.Equal(t, 1, strings.Count(r.stderr, "\n"), r.stderr)
	assert.NotContains(t, r.stderr, "hunter2")
}

// A stage is a fake cluster with the topic orders: two partitions of 100 records that are two and a half hours old.
type stage struct {
	*kafkatest.Fake
	t *testing.T
}

func newStage(t *testing.T) stage {
	t.Parallel()
	s := stage{kafkatest.NewFake(t, "it lists every group"), t}
	s.CreateTopic(t, "orders", 0, 1)
	for partition := range int32(2) {
		s.Produce(t, "orders", partition, kafkatest.Records{Count: 100, At: time.Now().Add(-150*time.Minute - 30*time.Second)})
	}
	return s
}

func (s stage) kafkalag(args ...string) result {
	return kafkalag(s.t, append(args, "--bootstrap-server", strings.Join(s.Addrs(), ","), "--interval", "50ms")...)
}

func TestOneLookShowsTheFiguresWorstFirstAndNoVerdict(t *testing.T) {
	s := newStage(t)
	s.Commit(t, "a-prompt", "orders", 100, 100)
	s.Join(t, kafkatest.Classic, "b-late", "orders").Commit(t, "orders", 100, 40)
	s.Commit(t, "c-overtaken", "orders", 10, 100)
	s.DeleteRecords(t, "orders", 0, 30)

	list := s.kafkalag("list")
	require.Zero(t, list.status, list.stderr)
	require.Len(t, list.words(), 4)
	assert.Equal(t, "GROUP MEMBERS LAG TIME-LAG LOST RETENTION-LEFT OWNER", list.words()[0])
	assert.Regexp(t, `^c-overtaken 0 70 2h(29|30|31)m 20 6d21h -$`, list.words()[1])
	assert.Regexp(t, `^b-late 1 60 2h(29|30|31)m 0 6d21h \S+@127.0.0.1`, list.words()[2])
	assert.Regexp(t, `^a-prompt 0 0 0s 0 `, list.words()[3])
	assert.Contains(t, list.stderr, "One look cannot tell stuck from slow")

	describe := s.kafkalag("describe", "b-late").words()
	require.Len(t, describe, 8)
	assert.Equal(t, "b-late: state stable, 1 member, classic protocol", describe[0])
	assert.Regexp(t, `^orders 1 40 100 60 2h`, describe[6])
	assert.Regexp(t, `^orders 0 100 100 0 0s 0 `, describe[7])
}

func TestWhatCannotBeReadIsNotShownAsZero(t *testing.T) {
	s := newStage(t)
	group := s.GroupOn(t, "g", 0)
	s.Commit(t, group, "orders", 100, 100)
	s.Kill(t, 1)

	list := s.kafkalag("list")
	assert.Zero(t, list.status)
	assert.Regexp(t, `^\S+ 0 \? \? \? `, list.words()[1])
	assert.Contains(t, list.stderr, "Could not read everything")
	s.kafkalag("wait", group, "--timeout", "1s").assertFailed(t, exitTimeUp, `partition 1 of "orders" cannot be read`)
}

func TestWatchGoesOnUntilItCanTell(t *testing.T) {
	s := newStage(t)
	s.Commit(t, "dead", "orders", 100, 40)

	watch := s.kafkalag("list", "--watch", "--stall-after", "500ms", "--delay-target", "1d")
	require.Zero(t, watch.status, watch.stderr)
	lines := watch.words()
	assert.Regexp(t, "^dead watching ", lines[1])
	assert.Regexp(t, "^dead stopped ", lines[len(lines)-1])
	assert.NotContains(t, watch.stdout+watch.stderr, "\x1b")
}

func TestWaitEndsAtWhatWasThereWhenItBegan(t *testing.T) {
	s := newStage(t)
	s.Commit(t, "sink", "orders", 10, 100)
	s.kafkalag("wait", "sink", "--timeout", "200ms").assertFailed(t, exitTimeUp, `90 of 90 records unread; partition 0 of "orders" is at 10 of 100`)

	// The first line of progress shows that the goal is set.
	var stdout strings.Builder
	progress := onWrite(func(line string) {
		if strings.Contains(line, "] 0%, 90 records left") {
			s.Produce(t, "orders", 0, kafkatest.Records{Count: 50})
			s.Commit(t, "sink", "orders", 100, 100)
		}
	})
	status := run(t.Context(), []string{"wait", "sink", "-b", s.Addrs()[0], "--interval", "50ms", "--timeout", "1m"}, output{Writer: &stdout}, output{Writer: progress, terminal: true})
	assert.Zero(t, status)
	assert.Contains(t, stdout.String(), "sink has caught up: it read 90 records")
}

type onWrite func(text string)

func (f onWrite) Write(text []byte) (int, error) {
	f(string(text))
	return len(text), nil
}

func TestWaitPassesOverMarkersAndNotOverRecordsBehindThem(t *testing.T) {
	s := newStage(t)
	s.CreateTopic(t, "ledger", 0)
	s.Begin(t, "ledger", 0, kafkatest.Records{Count: 5}).Commit(t)
	s.Commit(t, "reader", "ledger", 5)
	assert.Zero(t, s.kafkalag("wait", "reader", "--timeout", "5s").status)

	s.Produce(t, "ledger", 0, kafkatest.Records{Count: 1})
	s.kafkalag("wait", "reader", "--timeout", "500ms").assertFailed(t, exitTimeUp, "is at 6 of 7")
}

func TestWaitCanKeepToSomeTopics(t *testing.T) {
	s := newStage(t)
	s.CreateTopic(t, "new", 0)
	s.Commit(t, "moved", "orders", 1)
	s.Commit(t, "moved", "new", 0)
	assert.Equal(t, result{stdout: "moved has nothing left to read.\n"}, s.kafkalag("wait", "moved", "--topic", "new"))
	s.kafkalag("wait", "moved", "--topic", "new,ordres").assertFailed(t, exitError, `there is no topic "ordres": did you mean "orders"?`)
	s.CreateTopic(t, "next", 0)
	s.kafkalag("wait", "moved", "--topic", "new,next", "--timeout", "200ms").assertFailed(t, exitTimeUp, `no commit on the topic "next"`)
}

func TestWaitCanIgnorePartitionsWithNoCommit(t *testing.T) {
	s := newStage(t)
	s.Commit(t, "half", "orders", kafkatest.Skip, 100)
	s.kafkalag("wait", "half", "--timeout", "200ms").assertFailed(t, exitTimeUp, `partition 0 of "orders" has no commit`)
	assert.Zero(t, s.kafkalag("wait", "half", "--topic", "orders", "--uncommitted", "ignore", "--timeout", "1m").status)
}

func TestWaitFailsWhenRetentionEmptiesTheBacklog(t *testing.T) {
	s := newStage(t)
	s.Commit(t, "dead", "orders", 10, 100)
	var said strings.Builder
	stream := output{terminal: true, Writer: onWrite(func(text string) {
		if said.Len() == 0 {
			s.DeleteRecords(t, "orders", 0, 100)
		}
		said.WriteString(text)
	})}
	assert.Equal(t, exitError, run(t.Context(), []string{"wait", "dead", "-b", s.Addrs()[0], "--interval", "50ms", "--timeout", "1m"}, stream, stream))
	assert.Contains(t, said.String(), "it lost 90 records")
}

func TestAnInterruptedWaitDoesNotPass(t *testing.T) {
	s := newStage(t)
	s.Commit(t, "dead", "orders", 1, 1)
	ctx, interrupt := context.WithCancel(t.Context())
	stream := output{Writer: onWrite(func(string) { interrupt() }), terminal: true}
	assert.Equal(t, exitInterrupted, run(ctx, []string{"wait", "dead", "-b", s.Addrs()[0]}, stream, stream))
}

func TestAnUnknownGroupIsToldTheNearestNames(t *testing.T) {
	s := newStage(t)
	for _, group := range []string{"billing", "billing-retry", "search", "bill$(x)"} {
		s.Commit(t, group, "orders", 1)
	}
	for _, command := range []string{"describe", "wait"} {
		s.kafkalag(command, "Billing").assertFailed(t, exitError, `there is no group "Billing": did you mean "billing" or "billing-retry"?`)
		s.kafkalag(command, "zzz").assertFailed(t, exitError, "kafkalag list shows")
	}
	assert.Equal(t, []string{"billing", "billing-retry", ":4"}, kafkalag(t, "__complete", "describe", "-b", s.Addrs()[0], "bi").words())
}

func assertOnlyText(t *testing.T, r result) {
	t.Helper()
	assert.False(t, strings.ContainsFunc(r.stdout+r.stderr, func(char rune) bool { return char != '\n' && !unicode.IsPrint(char) }), "%q", r)
}

func TestNamesFromKafkaReachTheTerminalAsText(t *testing.T) {
	s := newStage(t)
	for name, shown := range map[string]string{
		"a\x1b[2J\r\nb": `"a\x1b[2J\r\nb"`, "c\u009b\x7f\u202e": `"c\u009b\x7f\u202e"`, "bad\xff": `"bad\xff"`,
		"two words": `"two words"`, "заказы": "заказы", "..": "..", "a/scale": "a/scale", "100%?#": "100%?#",
	} {
		s.Commit(t, name, "orders", 100, 100)
		list, describe, wait, asJSON := s.kafkalag("list"), s.kafkalag("describe", name), s.kafkalag("wait", name), s.kafkalag("describe", name, "--json")
		assert.Contains(t, list.stdout, "\n"+shown+" ")
		assert.True(t, strings.HasPrefix(describe.stdout, shown+": "), describe)
		assert.Equal(t, shown+" has nothing left to read.\n", wait.stdout)
		var body api.GroupBody
		require.NoError(t, json.Unmarshal([]byte(asJSON.stdout), &body))
		assert.Equal(t, strings.ToValidUTF8(name, "\uFFFD"), body.Name)
		for _, r := range []result{list, describe, wait, asJSON, s.kafkalag("describe", name+"x")} {
			assertOnlyText(t, r)
		}
	}
}

func TestBadInputIsOneLineWithNoSecret(t *testing.T) {
	t.Parallel()
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) }))
	defer other.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	nowhere, empty := closed.Listener.Addr().String(), filepath.Join(t.TempDir(), "client.properties")
	require.NoError(t, os.WriteFile(empty, nil, 0o600))
	for line, words := range map[string]string{
		"list":                                      "say whom to ask",
		"lst":                                       "write list",
		"list a":                                    "describe GROUP",
		"describe":                                  "one group",
		"list --nope":                               "unknown flag",
		"list --bootstrap-server=":                  "--bootstrap-server is empty",
		"wait a --timeout 30":                       "write 30s",
		"list -b " + nowhere:                        "cannot read Kafka: broker " + nowhere + ": cannot connect",
		"describe a -b " + nowhere:                  "cannot connect",
		"wait a --timeout 1ms -b " + nowhere:        "cannot connect",
		"list -b SSL://" + nowhere:                  "in a file for --command-config",
		"list -b me:hunter2@" + nowhere:             "holds a login",
		"list --uncommitted x -b " + nowhere:        "earliest",
		"list --stall-after 1s -b " + nowhere:       "at least 4s",
		"list --command-config /absent":             "/absent: no such file",
		"list --command-config " + empty:            "no bootstrap.servers",
		"list --url " + nowhere + " -b " + nowhere:  "keep one",
		"list --url http://me:hunter2@" + nowhere:   "cannot reach the receiver at http://" + nowhere,
		"wait a --url http://me:hunter2@" + nowhere: "cannot reach the receiver",
		"list --url http://me:hunter2/@" + nowhere:  "percent-encoded",
		"wait a --url " + other.URL:                 "not as a kafka_lag receiver does",
	} {
		kafkalag(t, strings.Fields(line)...).assertFailed(t, exitError, words)
	}
}
