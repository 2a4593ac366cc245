package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// judge returns the table of the manual, and all that went against the rows.
func (h *history) judge(rows []row, broken time.Duration) (table string, findings []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	lines := []string{
		"| group | while healthy | highest severity | fault | bound | severity 2 after | Prometheus after | kind, cause |",
		"|---|---|---|---|---|---|---|---|",
	}
	unclaimed := h.groups()
	for _, r := range rows {
		groups := slices.DeleteFunc(h.groups(), func(group string) bool { return !r.fits(group) })
		unclaimed = slices.DeleteFunc(unclaimed, r.fits)
		if len(groups) == 0 {
			findings, groups = append(findings, r.group+": never judged"), []string{r.group}
		}
		from := broken + r.later
		if r.healthy == "" {
			from = 0
		} else if r.fault == "" {
			from = h.now() + time.Second
		}
		var highest int64
		var otlp, prometheus timeline
		for _, group := range groups {
			one, other := h.timelines[bySeverity][group].from(r.learns), h.timelines[byPrometheus][group].from(r.learns)
			for _, finding := range r.check(from, one, other) {
				findings = append(findings, group+": "+finding)
			}
			highest, otlp, prometheus = max(highest, one.highestBefore(from)), append(otlp, one...), append(prometheus, other...)
		}
		reason := h.reasons[groups[0]]
		if r.warning != "" {
			reason = h.warnings[groups[0]]
		}
		if want := cmp.Or(r.warning, r.cause); !strings.Contains(reason, want) {
			findings = append(findings, fmt.Sprintf("%s: its incident was %s, and not for %s", r.group, reason, want))
		}
		healthy, bound := fmt.Sprintf("%s | %d", r.healthy, highest), "never"
		if r.healthy == "" {
			healthy = " | "
		}
		if r.bound > 0 {
			bound = minutes(r.bound)
		}
		lines = append(lines, fmt.Sprintf("| `%s` | %s | %s | %s | %s | %s | %s |",
			r.group, healthy, cmp.Or(r.fault, "none"), bound, pagesAfter(otlp, from), pagesAfter(prometheus, from), reason))
	}
	for _, group := range unclaimed {
		for _, finding := range (row{}).check(0, h.timelines[bySeverity][group], h.timelines[byPrometheus][group]) {
			findings = append(findings, cmp.Or(group, "the receiver")+": "+finding)
		}
	}
	return strings.Join(lines, "\n") + "\n", findings
}

// check holds one group to its row: a single page, after the fault and within the bound, which lasts to the end.
func (r row) check(broken time.Duration, otlp, prometheus timeline) (findings []string) {
	pages, alerts := otlp.pages(), prometheus.pages()
	switch {
	case len(pages) > 0 && (r.bound == 0 || pages[0] < broken):
		findings = append(findings, fmt.Sprint("a false page at ", pages[0]))
	case r.bound == 0:
	case len(pages) == 0:
		findings = append(findings, "no page")
	case pages[0] > broken+r.bound:
		findings = append(findings, fmt.Sprintf("paged after %s, beyond %s", pages[0]-broken, r.bound))
	case len(pages) > 1 || otlp[len(otlp)-1].severity != page:
		findings = append(findings, fmt.Sprint("the page did not last: ", otlp))
	}
	// An alert can come first by the time that a request to the sink takes.
	if !slices.EqualFunc(pages, alerts, func(p, a time.Duration) bool { return a >= p-5*time.Second && a <= p+prometheusDelay }) {
		findings = append(findings, fmt.Sprintf("severity paged at %v, but Prometheus at %v", pages, alerts))
	}
	return findings
}

func minutes(d time.Duration) string {
	return fmt.Sprintf("%d:%02d", d/time.Minute, d.Abs()%time.Minute/time.Second)
}

func pagesAfter(l timeline, broken time.Duration) string {
	var times []string
	for _, at := range l.pages() {
		if at < broken {
			times = append(times, "**while healthy**")
		} else {
			times = append(times, minutes(at-broken))
		}
	}
	return cmp.Or(strings.Join(times, ", "), "never")
}

func TestCheckFindsEachWrongVerdict(t *testing.T) {
	const broken = 10 * time.Minute
	paged := func(minute int) timeline { return timeline{{0, 0}, {time.Duration(minute) * time.Minute, page}} }
	pages, spared := row{bound: 5 * time.Minute}, row{}
	assert.Empty(t, pages.check(broken, paged(14), paged(15)))
	assert.Empty(t, spared.check(broken, timeline{{0, 1}}, nil))
	for name, findings := range map[string][]string{
		"before the fault":       pages.check(broken, paged(9), paged(9)),
		"late":                   pages.check(broken, paged(16), paged(16)),
		"missed":                 pages.check(broken, nil, nil),
		"cleared while broken":   pages.check(broken, append(paged(14), change{15 * time.Minute, 0}), paged(14)),
		"missed by Prometheus":   pages.check(broken, paged(14), nil),
		"late in Prometheus":     pages.check(broken, paged(14), paged(16)),
		"twice in Prometheus":    pages.check(broken, paged(14), append(paged(14), paged(20)...)),
		"a group that never may": spared.check(broken, paged(14), paged(14)),
		"by Prometheus, falsely": spared.check(broken, nil, paged(14)),
	} {
		assert.Len(t, findings, 1, name)
	}
}
