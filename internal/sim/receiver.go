package sim

import (
	"maps"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/health"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/scale"
)

// The receiver's default settings.
const (
	Interval    = 15 * time.Second
	DelayTarget = time.Minute
	StallAfter  = 3 * time.Minute
)

// Defaults selects every group, under the default policy.
func Defaults() lag.Selection {
	return lag.Selection{Default: lag.Policy{DelayTarget: DelayTarget, StallAfter: StallAfter}, MaxPartitions: 500_000}
}

const (
	rounds     = 32 // of probes, and of fetches, that a partition may take in one scrape
	probeLanes = 3
)

// A Receiver takes the steps of the real one, in the same order, with a Cluster in the place of Kafka.
type Receiver struct {
	Probes, Fetches int // in the last scrape

	roster    *lag.Roster
	logs      lag.Logs
	histories map[lag.Partition]*age.History
	monitor   *health.Monitor
	advisor   scale.Advisor
}

// NewReceiver returns a receiver that has just started.
func NewReceiver(selection lag.Selection, interval time.Duration) *Receiver {
	return &Receiver{
		roster:    lag.NewRoster(selection),
		logs:      lag.Logs{},
		histories: map[lag.Partition]*age.History{},
		monitor:   health.NewMonitor(interval, selection.Default.StallAfter),
	}
}

// Scrape reads the cluster in an instant.
func (r *Receiver) Scrape(c *Cluster) *lag.Report {
	r.Probes, r.Fetches = 0, 0
	topics, listing := c.metadata()
	report := r.roster.Update(topics, listing, func(names []string) map[string]lag.Group {
		answers := map[string]lag.Group{}
		for _, name := range names {
			answers[name] = c.describe(name)
		}
		return answers
	})
	retention := readTopics(c, report.Topics)
	r.logs.Update(report.Topics)
	r.roster.Measure(report, r.logs)

	rows := map[lag.Partition][]lag.Row{}
	for row := range report.Rows() {
		if row.Group.Protocol != lag.Share {
			rows[row.Partition()] = append(rows[row.Partition()], row)
		}
	}
	maps.DeleteFunc(r.histories, func(p lag.Partition, _ *age.History) bool { return r.logs[p] == nil })
	for p, log := range r.logs {
		if log.Fresh {
			r.examine(c, p, rows[p])
		}
	}
	r.monitor.Judge(c.Now.Steady, report)
	r.advisor.Advise(c.Now.Steady, report)
	report.SetRetention(retention)
	return report
}

func readTopics(c *Cluster, reports []lag.TopicReport) (retention map[string]time.Duration) {
	if c.Down {
		return nil
	}
	retention = map[string]time.Duration{}
	for t := range reports {
		report, topic := &reports[t], c.Topics[reports[t].Name]
		var newest int64
		for i, log := range topic.Logs {
			if !log.Leaderless {
				report.Partitions[i] = lag.Known(lag.Offsets{Start: log.Start, End: log.End, Asked: c.Now.Steady, Answered: c.Now})
			}
			if hit, found := log.probe(lag.Probe{Newest: true}).Get(); found {
				newest = max(newest, hit.At)
				report.NewestAge = lag.Known(c.Now.Wall.Sub(time.UnixMilli(newest)))
			}
		}
		if keep, timed := topic.Retention.Get(); timed {
			retention[report.Name] = keep
		}
	}
	return retention
}

func (r *Receiver) examine(c *Cluster, p lag.Partition, rows []lag.Row) {
	if r.histories[p] == nil {
		r.histories[p] = &age.History{}
	}
	history, log, truth := r.histories[p], r.logs[p], c.Log(p)
	early, wanted := history.Early(c.Now.Wall)
	history.See(log)
	if wanted {
		r.Probes++
		if hit, found := truth.probe(early).Get(); found {
			history.LearnEarly(early, hit)
		}
	}
	all := len(rows)
	rows = slices.DeleteFunc(rows, func(row lag.Row) bool { return !row.Backlog.IsKnown() })
	offsets := r.time(history, truth, rows)
	if !c.Topics[p.Topic].Unreadable && r.inspect(c.Now.Steady, log, truth, rows) {
		offsets = r.time(history, truth, rows)
	}
	history.Tidy(offsets, len(rows) == all)
}

// time sets the rows' time lags, and returns the offsets that they were measured at.
func (r *Receiver) time(history *age.History, truth *Log, rows []lag.Row) (offsets []int64) {
	var (
		behind    []lag.Row
		questions []age.Question
	)
	for _, row := range rows {
		row.TimeLag = lag.Known[time.Duration](0)
		if backlog, _ := row.Backlog.Get(); !row.Group.Policy.CaughtUp(backlog) {
			behind, offsets = append(behind, row), append(offsets, backlog.Oldest)
			questions = append(questions, age.Question{Offset: backlog.Oldest, DelayTarget: row.Group.Policy.DelayTarget})
		}
	}
	search := history.Search(questions)
	for range rounds {
		probes := search.Next(probeLanes)
		if len(probes) == 0 {
			break
		}
		for _, probe := range probes {
			search.Learn(probe, truth.probe(probe))
		}
		r.Probes += len(probes)
	}
	for i, row := range behind {
		row.TimeLag, _ = history.Wait(questions[i])
	}
	return offsets
}

// inspect measures the rows from their first real record, and reports whether that took a Fetch.
func (r *Receiver) inspect(now time.Duration, log *lag.Log, truth *Log, rows []lag.Row) (fetched bool) {
	for _, row := range rows {
		if backlog, _ := row.Backlog.Get(); backlog.Unread > 0 {
			log.Inspect(backlog.From, r.monitor.Suspect(now, row))
		}
	}
	for range rounds {
		from, ok := log.NextFetch()
		if !ok {
			break
		}
		r.Fetches++
		fetched = true
		log.Learn(truth.fetch(from))
	}
	for _, row := range rows {
		backlog, _ := row.Backlog.Get()
		row.Backlog = lag.Known(log.Refine(backlog))
	}
	return fetched
}
