package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/confmap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/duration"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// TopicConfig is one entry of topics.
type TopicConfig struct {
	Name        string  `mapstructure:"name"`
	Match       string  `mapstructure:"match"`
	SilentAfter Silence `mapstructure:"silent_after,omitempty"`
	DeadLetters *bool   `mapstructure:"dead_letters,omitempty"`
	Page        bool    `mapstructure:"page,omitempty"`

	_ struct{}
}

// A Silence is a duration, or never.
type Silence string

// checkTopicsShape is for topics written as a filter, as other receivers have it.
func checkTopicsShape(conf *confmap.Conf) error {
	entries, isList := conf.Get("topics").([]any)
	isName := func(entry any) bool {
		_, isBlock := entry.(map[string]any)
		return !isBlock
	}
	if conf.Get("topics") != nil && !isList || slices.ContainsFunc(entries, isName) {
		return errors.New("topics is a list of entries, and not of names: write - {name: orders} to watch a topic, or topic_match to report only some")
	}
	return nil
}

func (c SelectionConfig) topics(interval time.Duration, m *Mistakes) (entries []lag.TopicEntry) {
	for i, t := range c.Topics {
		key := fmt.Sprintf("topics[%d]", i)
		entry := lag.TopicEntry{Name: strings.TrimSpace(t.Name), Match: m.pattern(key+".match", t.Match), Page: t.Page}
		switch {
		case (entry.Name == "") == (t.Match == ""):
			m.Add(key, "it needs either name or match, and not both: write name for one topic, or match for several")
		case entry.Name != "" && !topicName.MatchString(entry.Name):
			m.Add(key+".name", fmt.Sprintf("%q is not a topic's name: write one topic in full, or match for a regexp", t.Name))
		}
		if earlier := slices.IndexFunc(entries, func(e lag.TopicEntry) bool {
			return hides(lag.Entry{Name: e.Name, Match: e.Match}, lag.Entry{Name: entry.Name, Match: entry.Match})
		}); earlier >= 0 {
			m.Add(key, fmt.Sprintf("%q can never apply, since the first entry that fits a topic wins and topics[%d], %q, fits too: move it above that entry, or merge the two",
				t.Name+t.Match, earlier, c.Topics[earlier].Name+c.Topics[earlier].Match))
		}
		entry.SilentAfter, entry.NeverSilent = t.SilentAfter.checked(key+".silent_after", interval, m)
		if t.DeadLetters != nil {
			entry.DeadLetters = lag.Known(*t.DeadLetters)
		}
		if entry.SilentAfter > 0 && tracker.HoldsDeadLetters(entry.Name, entry) {
			m.Add(key+".silent_after", "a dead-letter topic is never silent: delete the key, or write dead_letters: false if it is not one")
		}
		entries = append(entries, entry)
	}
	return entries
}

func (s Silence) checked(key string, interval time.Duration, m *Mistakes) (after time.Duration, never bool) {
	if s == "" || strings.EqualFold(string(s), "never") {
		return 0, s != ""
	}
	after, err := duration.Parse(string(s))
	switch {
	case err != nil:
		m.Add(key, err.Error()+", or never")
	case m.Positive(key, after) && after < ShortestStall(interval):
		m.Add(key, fmt.Sprintf("%s is under two collection intervals, so one late record would look like a silence: write at least %s", after, ShortestStall(interval)))
	}
	return after, false
}
