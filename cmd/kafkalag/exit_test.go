package main

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left on device") }

func TestOutputThatCannotBeWrittenIsAnError(t *testing.T) {
	s := newStage(t)
	s.Commit(t, "done", "orders", 100, 100)
	s.Commit(t, "dead", "orders", 1, 1)
	for _, line := range []string{"list", "list --json", "list --watch", "describe done", "wait done", "wait dead --json --timeout 100ms", "list --help"} {
		var stderr strings.Builder
		status := run(t.Context(), append(strings.Fields(line), "-b", s.Addrs()[0]), output{Writer: fullDisk{}}, output{Writer: &stderr})
		assert.Equal(t, exitError, status, line)
		assert.Contains(t, stderr.String(), "kafkalag: cannot write the output: no space left on device\n", line)
	}
}

func TestAnInterruptEndsACommandThatIsBlockedOnAPipe(t *testing.T) {
	s := newStage(t)
	ctx, interrupt := context.WithCancel(t.Context())
	pipe := output{Writer: onWrite(func(string) {
		interrupt()
		<-t.Context().Done()
	})}
	assert.Equal(t, exitInterrupted, run(ctx, []string{"list", "--json", "-b", s.Addrs()[0]}, pipe, pipe))
}

func TestAnEndlessAnswerIsRefused(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for spaces, err := bytes.Repeat([]byte(" "), 1<<16), error(nil); err == nil; {
			_, err = w.Write(spaces)
		}
	}))
	defer server.Close()
	kafkalag(t, "list", "--url", server.URL).assertFailed(t, exitError, "is over 128 MiB")
}

// waitThrough runs wait on Kafka and on a receiver. Something happens after its first look that counts.
func waitThrough(t *testing.T, before, meanwhile func(stage), check func(*testing.T, result)) {
	t.Parallel()
	for _, asks := range []string{"Kafka", "a receiver"} {
		t.Run(asks, func(t *testing.T) {
			s := newStage(t)
			before(s)
			var (
				c          *cluster
				oneAtATime sync.Mutex
			)
			source := []string{"-b", s.Addrs()[0]}
			if asks != "Kafka" {
				source[0] = "--url"
				c, source[1] = s.receiver(func() {
					oneAtATime.Lock()
					defer oneAtATime.Unlock()
					c.scrape(context.Background())
				})
				c.scrape(t.Context())
			}
			var stdout, stderr strings.Builder
			happen := sync.OnceFunc(func() {
				oneAtATime.Lock()
				defer oneAtATime.Unlock()
				meanwhile(s)
			})
			progress := output{terminal: true, Writer: onWrite(func(line string) {
				if stderr.WriteString(line); !strings.Contains(line, "no report since") {
					happen()
				}
			})}
			status := run(t.Context(), append([]string{"wait", "sink", "--interval", "20ms", "--timeout", "30s"}, source...), output{Writer: &stdout}, progress)
			check(t, result{status, stdout.String(), stderr.String()})
		})
	}
}

func behind(s stage) { s.Commit(s.t, "sink", "orders", 10, 100) }

func failsWith(words string) func(*testing.T, result) {
	return func(t *testing.T, r result) {
		assert.Equal(t, exitError, r.status)
		assert.Contains(t, r.stderr, words)
	}
}

func TestWaitFailsWhenTheTopicIsMadeAnew(t *testing.T) {
	waitThrough(t, behind, func(s stage) {
		s.DeleteTopic(s.t, "orders")
		s.CreateTopic(s.t, "orders", 0, 1)
		s.Produce(s.t, "orders", 0, kafkatest.Records{Count: 150})
		s.Commit(s.t, "sink", "orders", 150, 0)
	}, failsWith("the topic was deleted and made anew"))
}

func TestWaitFailsWhenTheTopicIsDeleted(t *testing.T) {
	waitThrough(t, behind, func(s stage) { s.DeleteTopic(s.t, "orders") }, failsWith("was deleted"))
}

func TestWaitFailsWhenTheGroupIsDeleted(t *testing.T) {
	waitThrough(t, behind, func(s stage) { s.DeleteGroup(s.t, "sink") }, failsWith("was deleted"))
}

func TestWaitWithATimeoutWaitsForAGroupToJoin(t *testing.T) {
	waitThrough(t, func(stage) {}, func(s stage) { s.Commit(s.t, "sink", "orders", 100, 100) }, func(t *testing.T, r result) {
		assert.Zero(t, r.status)
		assert.Contains(t, r.stderr, `waiting, since there is no group "sink"`)
	})
}

func TestWaitSaysWhichNameIsWrong(t *testing.T) {
	s := newStage(t)
	behind(s)
	s.kafkalag("wait", "snik", "--timeout", "200ms").assertFailed(t, exitTimeUp, `there is no group "snik": did you mean "sink"?`)

	var c *cluster
	c, address := s.receiver(func() { c.scrape(context.Background()) })
	c.scrape(t.Context())
	ctx, interrupt := context.WithCancel(t.Context())
	var said strings.Builder
	notes := output{Writer: onWrite(func(text string) {
		said.WriteString(text)
		interrupt()
	})}
	run(ctx, []string{"wait", "sink", "--topic", "ordres", "--url", address, "--interval", "20ms", "--timeout", "30s"}, notes, notes)
	assert.Contains(t, said.String(), `knows of no topic "ordres"`)
}
