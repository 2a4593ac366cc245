package sim

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Timeline is one case of a script. testdata/timelines/README.md describes the language.
type Timeline struct {
	Title string
	lines []line
}

type line struct {
	number          int
	from, to, every time.Duration
	subject         subject
	more            int32 // partitions after the subject's, to which the changes apply too
	groups          int   // if set, the line is about that many groups, with the subject's name and -1, -2 and so on
	changes, checks []setting
}

type subject struct {
	group string
	lag.Partition
}

type setting struct{ key, value string }

// ParseTimelines reads a script.
func ParseTimelines(script string) ([]Timeline, error) {
	var (
		timelines []Timeline
		group     string
	)
	for i, text := range strings.Split(script, "\n") {
		text, _, _ = strings.Cut(text, "#")
		words := strings.Fields(text)
		switch {
		case len(words) == 0:
		case words[0] == "case":
			timelines, group = append(timelines, Timeline{Title: strings.Join(words[1:], " ")}), "app"
		case words[0] == "group" && len(words) == 2:
			group = words[1]
		case words[0] == "at" && len(words) > 2 && len(timelines) > 0:
			l := line{number: i + 1, every: time.Second, subject: subject{group, lag.Partition{Topic: "events"}}}
			if err := l.parse(words[1], words[2:]); err != nil {
				return nil, fmt.Errorf("line %d: %w", l.number, err)
			}
			last := &timelines[len(timelines)-1]
			last.lines = append(last.lines, l.forEachGroup()...)
		default:
			return nil, fmt.Errorf("line %d: want \"case TITLE\", or after one \"at TIME ...\"", i+1)
		}
	}
	return timelines, nil
}

func (l *line) parse(when string, words []string) (err error) {
	if l.from, l.to, err = parseRange(when, time.ParseDuration); err != nil {
		return err
	}
	checking := false
	for _, word := range words {
		key, value, paired := strings.Cut(word, "=")
		switch {
		case word == "=>":
			checking = true
		case checking && !paired:
			l.checks = append(l.checks, setting{"status", word})
		case checking:
			l.checks = append(l.checks, setting{key, value})
		case key == "every":
			l.every, err = time.ParseDuration(value)
		case key == "group":
			l.subject.group = value
		case key == "groups":
			l.groups, err = strconv.Atoi(value)
		case key == "topic":
			l.subject.Topic = value
		case key == "partition":
			var first, last int
			first, last, err = parseRange(value, strconv.Atoi)
			l.subject.Index, l.more = int32(first), int32(last-first)
		default:
			l.changes = append(l.changes, setting{key, value})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l line) forEachGroup() (lines []line) {
	if l.groups == 0 {
		return []line{l}
	}
	for n := range l.groups {
		one := l
		one.subject.group += fmt.Sprint("-", n+1)
		lines = append(lines, one)
	}
	return lines
}

func parseRange[T any](text string, parse func(string) (T, error)) (lo, hi T, err error) {
	first, last, ranged := strings.Cut(text, "..")
	if !ranged {
		last = first
	}
	lo, loErr := parse(first)
	hi, hiErr := parse(last)
	return lo, hi, errors.Join(loErr, hiErr)
}

// Run plays the timeline second by second, and returns the first failure of every line that has one.
func (t Timeline) Run() error {
	if !slices.ContainsFunc(t.lines, func(l line) bool { return len(l.checks) > 0 }) {
		return errors.New("the case checks nothing")
	}
	var last time.Duration
	for _, l := range t.lines {
		last = max(last, l.to)
	}
	s := newStage()
	failures, checked := make([]error, len(t.lines)), make([]bool, len(t.lines))
	for now := time.Duration(0); now <= last; now += time.Second {
		for _, l := range t.lines {
			if l.covers(now) && (now-l.from)%l.every == 0 {
				for who := l.subject; who.Index <= l.subject.Index+l.more; who.Index++ {
					if err := s.change(who, l.changes); err != nil {
						return fmt.Errorf("line %d: %w", l.number, err)
					}
				}
			}
		}
		if report := s.scrapeIfDue(); report != nil {
			for i, l := range t.lines {
				if l.covers(now) && failures[i] == nil {
					checked[i] = true
					if err := s.check(report, l.subject, l.checks); err != nil {
						failures[i] = fmt.Errorf("line %d, at %v: %w", l.number, now, err)
					}
				}
			}
		}
		s.tick()
	}
	for i, l := range t.lines {
		if len(l.checks) > 0 && !checked[i] {
			failures[i] = fmt.Errorf("line %d: no scrape falls in its time", l.number)
		}
	}
	return errors.Join(failures...)
}

func (l line) covers(now time.Duration) bool { return l.from <= now && now <= l.to }
