package fleet

import (
	"maps"
	"slices"
	"sync"
	"testing"
	"time"
)

const page = 2

// A judge is one of the two backends.
type judge string

const (
	bySeverity   judge = "OTLP"
	byPrometheus judge = "Prometheus"
)

type change struct {
	at       time.Duration
	severity int64
}

// A timeline is the changes in one group's severity.
type timeline []change

// pages returns the times at which a page began.
func (l timeline) pages() (times []time.Duration) {
	for _, c := range l {
		if c.severity == page {
			times = append(times, c.at)
		}
	}
	return times
}

// from drops what had ended before a time.
func (l timeline) from(start time.Duration) timeline {
	for len(l) > 1 && l[1].at < start {
		l = l[1:]
	}
	return l
}

func (l timeline) highestBefore(end time.Duration) (severity int64) {
	for _, c := range l {
		if c.at < end {
			severity = max(severity, c.severity)
		}
	}
	return severity
}

// A history is what each judge said of each group, by the time since the collector's start. The receiver itself is the group "".
type history struct {
	t     *testing.T
	began time.Time

	mu        sync.Mutex
	timelines map[judge]map[string]timeline
	reasons   map[string]string // the kind and cause of a group's first page
	warnings  map[string]string // those of its last warning
}

func newHistory(t *testing.T) *history {
	return &history{t: t, began: time.Now(), timelines: map[judge]map[string]timeline{bySeverity: {}, byPrometheus: {}}, reasons: map[string]string{}, warnings: map[string]string{}}
}

func (h *history) now() time.Duration { return time.Since(h.began).Round(time.Second) }

func (h *history) set(by judge, group string, severity int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if l := h.timelines[by][group]; len(l) == 0 || l[len(l)-1].severity != severity {
		h.timelines[by][group] = append(l, change{h.now(), severity})
		if len(l) > 0 || severity > 0 {
			h.t.Logf("%s: %q is at %d by %s", h.now(), group, severity, by)
		}
	}
}

func (h *history) explain(group, severity, kind, cause string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if reason := "`" + kind + "`, `" + cause + "`"; severity != "2" {
		h.warnings[group] = reason
	} else if h.reasons[group] == "" {
		h.reasons[group] = reason
	}
}

// forgetReasons drops those of the pages so far.
func (h *history) forgetReasons(group string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.reasons, group)
}

// groups lists those that either judge has spoken of. The caller holds the lock.
func (h *history) groups() []string {
	all := maps.Clone(h.timelines[bySeverity])
	maps.Copy(all, h.timelines[byPrometheus])
	return slices.Sorted(maps.Keys(all))
}
