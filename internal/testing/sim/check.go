package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

func (s *stage) check(report *lag.Report, who subject, checks []setting) error {
	if len(checks) == 0 {
		return nil
	}
	for row := range report.Rows() {
		if row.Group.Name != who.group || row.Partition() != who.Partition {
			continue
		}
		topic := report.Topics[slices.IndexFunc(report.Topics, func(t lag.TopicReport) bool { return t.Name == who.Topic })]
		var failures []error
		for _, c := range checks {
			if err := s.checkOne(report, row, topic, c); err != nil {
				failures = append(failures, fmt.Errorf("want %s=%s: %w", c.key, c.value, err))
			}
		}
		return errors.Join(failures...)
	}
	return fmt.Errorf("the report has no row for %v", who)
}

func (s *stage) checkOne(report *lag.Report, row lag.Row, topic lag.TopicReport, c setting) error {
	backlog, measured := row.Backlog.Get()
	totals, group, incident := row.Topic.Totals(), row.Group, lag.Incident{Kind: "none", Cause: "none"}
	if group.Incident != nil {
		incident = *group.Incident
	}
	counts := map[string]lag.Maybe[int64]{
		"lag": when(measured, backlog.Unread), "lost": when(backlog.Lost > 0, backlog.Lost),
		"lag_sum": totals.LagSum, "lag_max": totals.LagMax,
		"severity": lag.KnownIf(int64(group.Severity.Or(0)), group.Severity.IsKnown()), "pages": lag.Known(s.pages[group.Name].count),
		"changes": lag.Known(s.pages[group.Name].changes), "collects": group.Habit.Step,
		"receiver": lag.Known(int64(report.Severity)), "rebalances": lag.Known(group.Rebalances),
		"probes": lag.Known(int64(s.receiver.last.Probes)), "fetches": lag.Known(int64(s.receiver.last.Fetches)),
	}
	rates := map[string]lag.Maybe[float64]{"consume_rate": row.Topic.ConsumeRate, "produce_rate": topic.ProduceRate}
	times := map[string]lag.Maybe[time.Duration]{
		"time_lag": row.TimeLag, "drain_time": row.DrainTime, "drain_time_max": totals.DrainTimeMax,
		"catch_up_time": row.Topic.CatchUpTime, "retention_headroom": row.Topic.RetentionHeadroom, "idle_time": topic.IdleTime,
		"commit_period": group.Habit.Period, "delay_target": lag.Known(group.Policy.DelayTarget), "stall_after": lag.Known(group.Policy.StallAfter),
		"began": sinceOrigin(incident.Began), "paged": sinceOrigin(incident.Paged), "unused": sinceOrigin(group.Outlook.Unused.Or(time.Time{})),
		"outage": sinceOrigin(incident.Outage), "pages_at": group.Outlook.PagesAt,
		"usual_wait": group.Outlook.UsualWait, "pages_after": group.Outlook.PagesAfter,
		"opened": lag.KnownIf(incident.Since.Sub(origin), group.Incident != nil), "late_time": lag.Known(group.LateTime), "watched_time": lag.Known(group.WatchedTime),
	}
	if got, ok := counts[c.key]; ok {
		return within(got, c.value, func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) })
	}
	if got, ok := rates[c.key]; ok {
		return within(got, c.value, func(text string) (float64, error) { return strconv.ParseFloat(text, 64) })
	}
	if got, ok := times[c.key]; ok {
		return within(got, c.value, time.ParseDuration)
	}
	texts := map[string]string{"says": incident.Summary, "advises": incident.Action, "outlook": verdict.Outlook(group), "event": ""}
	for _, e := range report.Events {
		texts["event"] += string(e.Name) + " " + e.Summary
	}
	var kinds []string
	for _, of := range report.Incidents {
		kinds, texts["cluster_says"] = append(kinds, string(of.Kind)), texts["cluster_says"]+of.Summary
	}
	if got, ok := texts[c.key]; ok {
		part, absent := strings.CutPrefix(c.value, "!")
		if spaced := strings.NewReplacer("_", " "); strings.Contains(spaced.Replace(got), spaced.Replace(part)) == absent {
			return fmt.Errorf("got %q", got)
		}
		return nil
	}
	owner, _ := row.Owner.Get()
	got, ok := map[string]string{
		"status": string(row.Status), "owner": cmp.Or(owner.ClientID, "none"), "kind": string(incident.Kind), "cause": string(incident.Cause),
		"cluster": cmp.Or(strings.Join(kinds, ","), "none"), "began_earlier": strconv.FormatBool(incident.BeganEarlier),
	}[c.key]
	if !ok {
		return errors.New("there is no such check")
	}
	if !slices.Contains(strings.Split(c.value, "|"), got) {
		return fmt.Errorf("got %s", got)
	}
	return nil
}

func sinceOrigin(at time.Time) lag.Maybe[time.Duration] {
	return lag.KnownIf(at.Sub(origin), !at.IsZero())
}

func when(applies bool, value int64) lag.Maybe[int64] {
	if applies {
		return lag.Known(value)
	}
	return lag.Maybe[int64]{}
}

func within[T cmp.Ordered](got lag.Maybe[T], want string, parse func(string) (T, error)) error {
	value, known := got.Get()
	switch {
	case !known && want == "none":
		return nil
	case !known:
		return errors.New("got none")
	case want == "none":
		return fmt.Errorf("got %v", value)
	}
	lo, hi, err := parseRange(want, parse)
	if err == nil && (value < lo || value > hi) {
		return fmt.Errorf("got %v", value)
	}
	return err
}
