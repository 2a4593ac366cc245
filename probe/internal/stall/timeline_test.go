package stall

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	chat    = Partition{Topic: "chat"}
	epoch   = time.Unix(1e9, 0)
	errDown = errors.New("down")
)

// A timeline follows one partition under a window of a minute. A line is a time, what happens, and after "=>" the
// verdict: "live", or a part of the reason.
//
// assign, revoke and skips-to are the consumer's doing, and check is nothing. Any other line is a poll, in which
// commit, start and end are as they last were. record, markers and no-fetch are the answer to the fetch that the poll
// must then want, and it must want none on other lines.
func TestTimelines(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for timeline := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
			lines := strings.Split(timeline, "\n")
			t.Run(strings.Trim(lines[0], "# ."), func(t *testing.T) { play(t, lines[1:]) })
		}
	}
}

func play(t *testing.T, lines []string) {
	rules := Rules{Window: time.Minute, FromEnd: lines[0] == "from-end", IgnoreReadErrors: lines[0] == "ignore-read-errors"}
	if rules.FromEnd || rules.IgnoreReadErrors {
		lines = lines[1:]
	}
	p := player{tracker: NewTracker(rules)}
	for _, line := range lines {
		events, verdict, _ := strings.Cut(line, "=> ")
		words := strings.Fields(events)
		at, err := time.ParseDuration(words[0])
		require.NoError(t, err)
		p.step(t, words[1:], epoch.Add(at))
		switch failure := p.tracker.Failures()[chat]; verdict {
		case "", "live":
			require.NoError(t, failure, line)
		default:
			require.ErrorContains(t, failure, verdict, line)
		}
	}
}

type player struct {
	tracker *Tracker
	kafka   Reading
}

func (p *player) step(t *testing.T, words []string, now time.Time) {
	r, polls := p.kafka, true
	var fetched *FetchResult
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		offset, notOffset := strconv.ParseInt(value, 10, 64)
		switch key {
		case "assign":
			p.tracker.Assign(chat, now)
			polls = false
		case "revoke":
			p.tracker.Revoke(chat, now)
			polls = false
		case "skips-to":
			p.tracker.SkipsTo(chat, offset)
		case "check":
			polls = false
		case "commit":
			r.Commit = Commit{Offset: offset, Exists: notOffset == nil}
		case "start":
			r.Log.Start = offset
		case "end":
			r.Log.End = offset
		case "rebalancing":
			r.Rebalancing = true
		case "no-commit":
			r.Commit.Err = errDown
		case "no-end":
			r.Log.Err = errDown
		case "record", "markers":
			fetched = &FetchResult{Next: offset, Record: key == "record"}
		case "no-fetch":
			fetched = &FetchResult{Err: errDown}
		default:
			t.Fatalf("unknown word %q", word)
		}
	}
	if !polls {
		return
	}
	p.kafka = Reading{Commit: Commit{Offset: r.Commit.Offset, Exists: r.Commit.Exists}, Log: Log{Start: r.Log.Start, End: r.Log.End}}
	if start, read := p.tracker.Begin(now)[chat]; read {
		p.tracker.Record(chat, start, r, now)
	}
	from, needsFetch := p.tracker.NeedsFetch(chat)
	require.Equal(t, fetched != nil, needsFetch, "whether a fetch is wanted at %s", now.Sub(epoch))
	if needsFetch {
		p.tracker.RecordFetch(chat, from, *fetched, now)
	}
}

func TestALateAnswerDoesNotOverruleANewerOne(t *testing.T) {
	l := NewTracker(Rules{Window: time.Minute})
	l.Assign(chat, epoch)
	older, newer := l.Begin(epoch)[chat], l.Begin(epoch.Add(time.Second))[chat]
	l.Record(chat, newer, Reading{Log: Log{End: 7}}, epoch.Add(time.Second))
	l.Record(chat, older, Reading{Log: Log{Err: errDown}}, epoch.Add(time.Minute))
	assert.False(t, l.ReadFailed())
	assert.Equal(t, "commit none, end 7", l.Offsets(chat))
}

func TestASlowAnswerCountsOnlyUpToItsQuestion(t *testing.T) {
	l := NewTracker(Rules{Window: time.Minute})
	l.Assign(chat, epoch)
	poll := func(asked, answered time.Duration) error {
		l.Record(chat, l.Begin(epoch.Add(asked))[chat], Reading{Log: Log{End: 1}}, epoch.Add(answered))
		l.RecordFetch(chat, 0, FetchResult{Record: true}, epoch.Add(answered))
		return l.Failures()[chat]
	}
	require.NoError(t, poll(0, 10*time.Second))
	require.NoError(t, poll(69*time.Second, 79*time.Second))
	require.ErrorContains(t, poll(80*time.Second, 90*time.Second), "stalled for 1m10s")
}
