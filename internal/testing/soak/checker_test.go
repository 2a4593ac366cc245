package soak

import (
	"fmt"
	"slices"
	"time"
)

// A tally is what a run's scrapes were checked for, and what was wrong with them.
type tally struct {
	lags, exactLags     int // exact: the ledger allows only one value
	timeLags, unsettled int
	sums                int
	statuses, stuck     int // of partitions that have a lag; stuck: rightly called so
	markersSkipped      int // lags of 0 that the offsets alone would put higher
	losses, keptUp      int // statuses under a short retention: rightly data_lost, and of the group that keeps up

	wrong, falselyStuck, missedStalls, missedLosses []string
}

type checker struct {
	tally
	ledger   *ledger
	stalls   map[standing]stall
	previous time.Time      // the end of the scrape before this one
	reported map[*life]bool // its loss has been
}

// A stall is a commit that has stood still since a scrape showed lag.
type stall struct {
	since, lastRead time.Time
	unreadable      time.Duration // in which the receiver's clock stands
}

type standing struct {
	life  *life
	group string
}

func check(l *ledger, scrapes []scrape) tally {
	c := checker{ledger: l, stalls: map[standing]stall{}, reported: map[*life]bool{}}
	for _, s := range scrapes {
		unsettled := c.unsettled
		for _, r := range s.Rows {
			c.row(s, r)
		}
		if n := c.unsettled - unsettled; n > s.Unsettled {
			c.wrong = append(c.wrong, fmt.Sprintf("%s: %d time lags are out of tolerance, but %d are said to be", s, n, s.Unsettled))
		}
		for _, sum := range s.Sums {
			c.sum(s, sum)
		}
		c.previous = s.Ended
	}
	for _, p := range l.lives {
		if !p.hung.IsZero() && !c.reported[p] {
			c.missedLosses = append(c.missedLosses, fmt.Sprintf("%s hung at %s, and no loss was reported", overtaken, clock(p.hung)))
		}
	}
	return c.tally
}

// livesOf returns more than one life for a scrape that ran while the topic was recreated.
func (l *ledger) livesOf(s scrape, r place) (lives []*life) {
	for _, p := range l.lives {
		if _, reads := p.commits[r.Group]; reads && p.topic == r.Topic && p.partition == r.Partition && p.livedIn(s.period) {
			lives = append(lives, p)
		}
	}
	return lives
}

func (c *checker) row(s scrape, r row) {
	complain := func(list *[]string, format string, args ...any) {
		*list = append(*list, fmt.Sprintf("%s: %s on %s/%d: ", s, r.Group, r.Topic, r.Partition)+fmt.Sprintf(format, args...))
	}
	// Nothing in the soak rewinds or commits beyond the end.
	if slices.Contains([]string{"ahead", "rewound"}, r.Status) {
		complain(&c.wrong, "status %s", r.Status)
	}
	if r.Lag == nil {
		if r.TimeLag != nil || r.Status != "unknown" {
			complain(&c.wrong, "no lag, but a time lag or a status other than unknown (%q)", r.Status)
		}
		return
	}

	c.lags++
	lives := c.ledger.livesOf(s, r.place)
	fitting := slices.IndexFunc(lives, func(p *life) bool { return p.lag(r.Group, s.period).holds(*r.Lag) })
	if fitting < 0 {
		var allowed []string
		for _, p := range lives {
			allowed = append(allowed, fmt.Sprintf("%v with end %v and commit %v", p.lag(r.Group, s.period), p.end(s.period), p.commit(r.Group, s.period)))
		}
		complain(&c.wrong, "lag %d (commit read as %d), outside %v", *r.Lag, r.Commit, allowed)
		return
	}
	p := lives[fitting]
	if allowed := p.lag(r.Group, s.period); len(lives) == 1 && allowed.least == allowed.most {
		c.exactLags++
	}
	if *r.Lag == 0 && p.end(s.period).least > p.commit(r.Group, s.period).most {
		c.markersSkipped++
	}

	if r.TimeLag != nil {
		c.timeLags++
		switch wait := p.wait(r.Group, s.period, *r.Lag); {
		case *r.Lag == 0 && *r.TimeLag != 0:
			complain(&c.wrong, "time lag %s with no lag", *r.TimeLag)
		case *r.Lag == 0 || withinTolerance(*r.TimeLag, wait):
		case s.Unsettled > 0 && onTheRightSide(*r.TimeLag, wait):
			c.unsettled++
		default:
			complain(&c.wrong, "time lag %s at lag %d, outside %s to %s", *r.TimeLag, *r.Lag, wait.least, wait.most)
		}
	}

	c.statuses++
	switch most := p.mayHaveLost(r.Group, s.period); {
	case r.Lost > most || (r.Status == "data_lost") != (r.Lost > 0):
		complain(&c.wrong, "status %q and %d lost, of at most %d", r.Status, r.Lost, most)
	case r.Lost > 0:
		c.losses++
		c.reported[p] = true
	case r.Group == overtaken && c.reported[p]: // the topic goes before the status is due to clear
		complain(&c.missedLosses, "status %q after a loss", r.Status)
	case r.Group == prompt:
		c.keptUp++
	}

	key := standing{p, r.Group}
	stood, seen := c.stalls[key]
	if !seen || !p.surelyStuck(r.Group, period{stood.since.Add(-interval), s.Ended}) {
		stood = stall{since: s.Ended}
	} else if stood.lastRead.Before(c.previous) {
		stood.unreadable += s.Ended.Sub(stood.lastRead)
	}
	stood.lastRead = s.Ended
	c.stalls[key] = stood
	switch called := slices.Contains([]string{"stalled", "stopped", "uncommitted", "blocked", "unsubscribed"}, r.Status); {
	case called && p.mayBeStuck(r.Group, s.period, c.ledger.stallCutoff(s.Ended)):
		c.stuck++
	case called:
		complain(&c.falselyStuck, "%s at lag %d", r.Status, *r.Lag)
	case s.Began.Sub(stood.since)-stood.unreadable > stallAfter:
		complain(&c.missedStalls, "status %q, though stuck for %s", r.Status, s.Began.Sub(stood.since))
	}
}

func withinTolerance(timeLag time.Duration, wait span[time.Duration]) bool {
	tolerance := max(delayTarget/6, wait.most/100)
	return span[time.Duration]{max(wait.least-tolerance, 0), wait.most + tolerance}.holds(timeLag)
}

// onTheRightSide is all that is promised of an unsettled time lag: a lower bound at or above the delay target, or an
// estimate below it.
func onTheRightSide(timeLag time.Duration, wait span[time.Duration]) bool {
	if timeLag >= delayTarget {
		return timeLag <= wait.most
	}
	return timeLag >= 0 && wait.least < delayTarget
}

// sum catches a sum over some of the partitions, which would read as recovery.
func (c *checker) sum(s scrape, sum sum) {
	c.sums++
	var parts, total int64
	for _, r := range s.Rows {
		if r.Group == sum.Group && r.Topic == sum.Topic && r.Lag != nil {
			parts, total = parts+1, total+*r.Lag
		}
	}
	// Of a topic that is being recreated, either number of partitions will do.
	beyond := c.ledger.livesOf(s, place{sum.Group, sum.Topic, int32(parts)})
	if total != sum.Lag || len(beyond) >= len(c.ledger.livesOf(s, place{sum.Group, sum.Topic, 0})) {
		c.wrong = append(c.wrong, fmt.Sprintf("%s: %s on %s: sum %d, but %d known partitions add up to %d", s, sum.Group, sum.Topic, sum.Lag, parts, total))
	}
}

// gaps lists what keeps a scrape of a whole cluster from being full data.
func (l *ledger) gaps(s scrape) (gaps []string) {
	if !s.Up || len(s.Errors) > 0 {
		gaps = append(gaps, fmt.Sprintf("up %t, errors %v", s.Up, s.Errors))
	}
	for _, p := range l.lives {
		for group := range p.commits {
			wanted := place{group, p.topic, p.partition}
			if p.livedIn(s.period) && !slices.ContainsFunc(s.Rows, func(r row) bool { return r.place == wanted && r.Lag != nil && r.TimeLag != nil }) {
				lag := p.lag(group, s.period)
				gaps = append(gaps, fmt.Sprintf("%v, with lag %v and wait %v; %d unsettled", wanted, lag, p.wait(group, s.period, lag.most), s.Unsettled))
			}
		}
	}
	return gaps
}
