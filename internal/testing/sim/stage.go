package sim

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A stage is a cluster with the traffic, and the receiver, that a timeline has set going.
type stage struct {
	*Cluster
	selection lag.Selection
	interval  time.Duration
	receiver  *Receiver // nil until the first scrape after a start
	off       bool
	storage   bool
	offHours  bool   // of every entry
	saved     []byte // after the last scrape, if there is storage
	pages     pages
	producers map[lag.Partition]int64 // records a second
	readers   map[subject]*reader
}

// A reader is a consumer's work on one partition.
type reader struct {
	position, committed, rate int64
	delay                     time.Duration   // it reads no record that is younger
	periods                   []time.Duration // between its commits, in turn
	short, step               int64           // it commits so many offsets too few; only multiples of so many
	commits                   int
	committedAt               time.Duration
}

func newStage() *stage {
	return &stage{
		Cluster: NewCluster(), selection: Defaults(), interval: Interval,
		producers: map[lag.Partition]int64{}, readers: map[subject]*reader{}, pages: pages{},
	}
}

func (s *stage) tick() {
	s.Now = s.Now.Add(time.Second)
	for p, rate := range s.producers {
		s.Log(p).Append(rate, s.Now)
	}
	for who, r := range s.readers {
		if r.rate == 0 {
			continue
		}
		log := s.Log(who.Partition)
		r.position = max(r.position, log.Start, min(r.position+r.rate, log.EndAt(s.Now.Monotonic-r.delay), log.Stable()))
		if s.Now.Monotonic-r.committedAt >= r.periods[r.commits%len(r.periods)] {
			if offset := (r.position - r.short) / max(r.step, 1) * max(r.step, 1); offset > r.committed {
				s.Group(who.group).Commit(who.Partition, offset)
				r.committed = offset
			}
			r.commits, r.committedAt = r.commits+1, s.Now.Monotonic
		}
	}
}

func (s *stage) scrapeIfDue() *lag.Report {
	if s.off || s.Now.Monotonic%s.interval != 0 {
		return nil
	}
	if s.receiver == nil {
		s.receiver = ResumeReceiver(s.selection, s.interval, s.saved)
	}
	report := s.receiver.Scrape(s.Cluster)
	if s.pages.count(report); s.storage {
		s.saved = s.receiver.Save()
	}
	return report
}

func (s *stage) reader(who subject) *reader {
	if s.readers[who] == nil {
		s.readers[who] = &reader{periods: []time.Duration{0}, committedAt: s.Now.Monotonic}
	}
	return s.readers[who]
}

// policy returns the policy of the group's entry, or the default one if it has none.
func (s *stage) policy(group string) *lag.Policy {
	for i, e := range s.selection.Entries {
		if e.Name == group {
			return &s.selection.Entries[i].Policy
		}
	}
	return &s.selection.Default
}

func (s *stage) change(who subject, changes []setting) error {
	for _, c := range changes {
		log := s.Log(who.Partition)
		count, countErr := strconv.ParseInt(strings.TrimSuffix(c.value, "/s"), 10, 64)
		span, spanErr := time.ParseDuration(c.value)
		known := countErr == nil && s.changeCount(who, log, c.key, count) ||
			spanErr == nil && s.changeSpan(who, c.key, span) ||
			s.changeState(who, log, c)
		var err error
		if c.key == "commit_every" {
			known, err = true, s.reader(who).setPeriods(c.value)
		}
		if !known || err != nil {
			return errors.Join(fmt.Errorf("cannot set %s=%s", c.key, c.value), err)
		}
	}
	return nil
}

func (s *stage) changeCount(who subject, log *Log, key string, n int64) bool {
	switch key {
	case "end":
		if n < log.End {
			return false
		}
		log.Append(n-log.End, s.Now)
	case "write":
		log.Append(n, s.Now)
	case "start":
		log.DeleteBefore(n)
	case "produce":
		s.producers[who.Partition] = n
	case "read":
		s.reader(who).rate = n
	case "commit":
		s.reader(who).position, s.reader(who).committed = n, n
		s.Group(who.group).Commit(who.Partition, n)
	case "seek":
		s.reader(who).position, s.reader(who).committed = n, n
	case "short":
		s.reader(who).short = n
	case "step":
		s.reader(who).step = n
	case "share_lag":
		group := s.Group(who.group)
		group.Protocol = lag.Share
		group.Commits.Set(who.Topic, who.Index, lag.Commit{Offset: lag.KnownNatural(s.reader(who).position), ShareLag: lag.KnownNatural(n)})
	case "tolerated_lag":
		s.policy(who.group).ToleratedLag = n
	default:
		return s.changeReplicas(who.Partition, key, int(n))
	}
	return true
}

func (s *stage) changeSpan(who subject, key string, d time.Duration) bool {
	switch key {
	case "trail":
		r := s.reader(who)
		r.rate, r.delay = math.MaxInt32, d
	case "expire":
		log := s.Log(who.Partition)
		log.DeleteBefore(max(log.EndAt(s.Now.Monotonic-d), log.Start))
	case "clock":
		s.Now.Wall = s.Now.Wall.Add(d)
	case "retention":
		s.Topics[who.Topic].Retention = lag.Known(d)
	case "interval":
		s.interval = d
	case "delay_target":
		policy := s.policy(who.group)
		policy.DelayTarget, policy.LearnTarget = d, false
	case "stall_after":
		policy := s.policy(who.group)
		policy.StallAfter, policy.LearnWindow = d, false
	default:
		return false
	}
	return true
}

func (s *stage) changeState(who subject, log *Log, c setting) bool {
	switch c {
	case setting{"member", "none"}:
		s.Group(who.group).Members = nil
	case setting{"state", "rebalancing"}, setting{"state", "stable"}:
		s.Group(who.group).Rebalancing = c.value == "rebalancing"
	case setting{"transaction", "begin"}:
		log.Begin()
	case setting{"transaction", "commit"}, setting{"transaction", "abort"}:
		log.Finish(c.value == "commit", s.Now)
	case setting{"kafka", "down"}, setting{"kafka", "up"}:
		s.Down = c.value == "down"
	case setting{"leader", "down"}, setting{"leader", "up"}:
		log.Leaderless = c.value == "down"
	case setting{"coordinator", "down"}, setting{"coordinator", "up"}:
		s.Group(who.group).Unreachable = c.value == "down"
	case setting{"receiver", "down"}, setting{"receiver", "up"}:
		s.off, s.receiver = c.value == "down", nil
	case setting{"receiver", "suspended"}, setting{"receiver", "resumed"}:
		s.off = c.value == "suspended"
	case setting{"read_right", "no"}:
		s.Topics[who.Topic].Unreadable = true
	case setting{"uncommitted", "latest"}:
		s.policy(who.group).Uncommitted = lag.FromLatest
	case setting{"uncommitted", "ignore"}:
		s.policy(who.group).Uncommitted = lag.Ignore
	case setting{"entry", "yes"}:
		s.selection.Entries = append(s.selection.Entries, lag.Entry{Name: who.group, Topics: []string{who.Topic}, Policy: s.selection.Default, OffHours: func(time.Time) bool { return s.offHours }})
	case setting{"recreate", "yes"}:
		s.Topics[who.Topic].ID[0]++
		*log = Log{}
	case setting{"storage", "yes"}:
		s.storage = true
	case setting{"off_hours", "begin"}, setting{"off_hours", "end"}:
		s.offHours = c.value == "begin"
	case setting{"page", "no"}:
		s.policy(who.group).NoPage = true
	case setting{"delete", "yes"}:
		delete(s.Groups, who.group)
	case setting{"commit", "none"}:
		s.Group(who.group).Uncommit(who.Partition)
	case setting{"subscribe", c.value}:
		s.Group(who.group).Join(c.value, who.Topic)
	case setting{"assign", c.value}:
		s.Group(who.group).Assign(c.value, who.Partition)
	case setting{"leave", c.value}:
		s.Group(who.group).Leave(c.value)
	case setting{"member", c.value}:
		s.Group(who.group).Members = []lag.Member{s.Member(c.value, who.Topic)}
	default:
		return false
	}
	return true
}

func (r *reader) setPeriods(list string) error {
	r.periods = nil
	for text := range strings.SplitSeq(list, ",") {
		period, err := time.ParseDuration(text)
		if err != nil {
			return err
		}
		r.periods = append(r.periods, period)
	}
	return nil
}
