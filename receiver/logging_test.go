package receiver_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.uber.org/zap/zapcore"
	"go.uber.org/zap/zaptest/observer"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A statusHost keeps the status that the receiver last reported.
type statusHost struct {
	component.Host
	status componentstatus.Status
}

func (h *statusHost) Report(event *componentstatus.Event) { h.status = event.Status() }

func TestLastingErrorIsLoggedWhenItStartsAndEnds(t *testing.T) {
	t.Run("missing topic", func(t *testing.T) {
		s := newStage(t)
		s.topic("orders", 0)
		s.expect("billing", "orders")
		s.checkLogging(s.prefix+"orders", func() (mend func()) {
			s.cluster.DeleteTopic(t, s.prefix+"orders")
			return func() { s.topic("orders", 0) }
		})
	})
	t.Run("dead broker", func(t *testing.T) {
		t.Parallel()
		s := newFakeStage(t, "the error changes when Kafka fences the broker, at a time of its own")
		s.stageSpread()
		s.checkLogging(s.cluster.Addrs()[2], func() (mend func()) { return s.cluster.Kill(t, 2) })
	})
}

func TestANameReachesTheLogAsText(t *testing.T) {
	s := newStage(t)
	const group = "a\u202e\u009b\x1b[2J\nb"
	s.topic("orders", 0)
	s.produce("orders", 0, kafkatest.Records{Count: 10, At: s.now()})
	s.commit(group, "orders", 3)
	s.expect(group, "orders")
	s.everyInterval(2*stallAfter, func() { s.scrape() })
	lines := s.logs.TakeAll()
	require.NotEmpty(t, lines)
	for _, line := range lines {
		written, err := zapcore.NewConsoleEncoder(zapcore.EncoderConfig{MessageKey: "message", ConsoleSeparator: " ", SkipLineEnding: true}).EncodeEntry(line.Entry, line.Context)
		require.NoError(t, err)
		text := written.String()
		require.Contains(t, text, `u009b`)
		require.False(t, strings.ContainsFunc(text, func(char rune) bool { return !unicode.IsPrint(char) }), "%q", text)
	}
}

// ownLines leaves out the lines that tell of groups.
func (s *stage) ownLines() []observer.LoggedEntry {
	return s.logs.Filter(func(e observer.LoggedEntry) bool { return e.ContextMap()["event"] == nil }).All()
}

func (s *stage) checkLogging(culprit string, harm func() (mend func())) {
	host := &statusHost{Host: s.host}
	s.host = host
	s.scrape()
	require.Empty(s, s.logs.TakeAll())
	logsOneLine := func(level zapcore.Level) {
		s.Helper()
		lines := s.ownLines()
		s.logs.TakeAll()
		require.Len(s, lines, 1)
		require.Equal(s, level, lines[0].Level)
		require.Contains(s, fmt.Sprint(lines[0].Message, lines[0].ContextMap()), culprit)
	}

	for range 2 { // a relapse is news again
		mend := harm()
		s.everyInterval(5*interval, func() {
			require.Error(s, s.attempt().err)
			require.Equal(s, componentstatus.StatusRecoverableError, host.status)
		})
		logsOneLine(zapcore.WarnLevel)

		mend()
		s.everyInterval(5*interval, func() {
			s.scrape()
			require.Equal(s, componentstatus.StatusOK, host.status)
		})
		logsOneLine(zapcore.InfoLevel)
	}
}
