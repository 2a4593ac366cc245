package tracker

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/usual"
)

const (
	// NoHistory stands in for the usual wait until a group has been seen to commit. It is also the longest restart.
	NoHistory = 15 * time.Minute
	// promptWait is the longest wait that is part of steady work, and not a pause between runs or checkpoints.
	promptWait = 45 * time.Second
	// enoughCommits is how many commits in a row show how a group commits.
	enoughCommits = 3
	// fewRecords is a backlog that can shrink for minutes by chance.
	fewRecords = 30
	// loneStall is the shortest stall that is expected again at its hour after a single day, as a night off is.
	loneStall = 6 * time.Hour
)

// A Habit is how a group reads one topic. A record's wait has three parts, which are learned apart so that one does
// not excuse another: a consumer that is an hour behind after each nightly import still commits every second.
type Habit struct {
	Stalls usual.History `json:"stalls,omitzero"` // how long a commit stood still with records owed
	Delays usual.History `json:"delays,omitzero"` // how old the records were that a commit left, beyond the Hold
	Hold   Hold          `json:"hold,omitzero"`

	Leeway   time.Duration              `json:"leeway,omitzero"`   // what Delays allowed at any time when the group was last prompt: a delay that grows must not excuse itself
	Attended lag.Natural[time.Duration] `json:"attended,omitzero"` // the most, lately, of a usual long stall in which the group was at work
	Beat     time.Duration              `json:"beat,omitzero"`     // the recent mean of the stalls that were brief, and no trouble
	Left     time.Duration              `json:"left,omitzero"`     // by how much the oldest record that the last commit left is older than Since
	Commits  int32                      `json:"commits,omitzero"`  // scrapes that found a commit, up to a hundred
	Regular  int32                      `json:"regular,omitzero"`  // those in a row that showed a whole period; it stays at enoughCommits
	Since    int64                      `json:"since,omitzero"`    // the first of them, in Unix seconds
}

// A cycle is what the commits that one scrape found on a topic tell. It has the longest of each.
type cycle struct {
	stall, attended time.Duration
	age             lag.Maybe[time.Duration] // of the oldest record that was committed
	seen            bool
	whole           bool // records waited for most of the time since the commit before
	signs           usual.Signs
}

// addToCycle takes in a commit that has just moved forward, before the partition's clocks are reset.
func (r Row) addToCycle(now time.Duration, tick tick, end int64) {
	c, stall := &r.Topic.cycle, r.stalledAfter(tick)
	switch {
	case r.Rested && (r.Owes || end != r.last.End): // it took a new record to make it commit
		stall = r.Owing
	case r.Group.Step.known():
		stall = min(stall, r.Owing+r.Topic.Stall.Period)
	case r.Topic.Habit.Commits == 0 && !r.Group.Expected && r.last.Unread > 2 && r.Owes:
		stall = max(stall, r.age) // a backlog that was there at first sight is history too
	case r.Stalled == 0 && tick.watched < 2*tick.interval: // it was never seen to stand
		stall = min(stall, r.age)
	}
	if !c.seen || stall > c.stall {
		c.stall, c.whole, c.signs = stall, 2*stall >= now-r.movedAt, 0
		if r.Group.HadMembers && (r.unowned || r.OwnerChanged) && stall <= NoHistory {
			if c.signs = usual.Explained; r.asleep {
				c.signs |= usual.Routine // it is started on demand
			}
		}
	}
	c.attended = max(c.attended, r.Attended)
	c.seen, c.age = true, lag.Larger(c.age, lag.KnownIf(r.age, r.Doubt == NoDoubt))
}

// observeHabit takes in the topic's commits, and then works out what is usual for the stall that is under way.
func (g *Group) observeHabit(t *GroupTopic, at lag.Moment) {
	var (
		standing, left, delay time.Duration
		unread                int64
	)
	for row := range g.RowsOf(t) {
		row.LeftBehind = row.LeftBehind || t.cycle.stall > NoHistory && row.Owing > NoHistory
		if standing, left = max(standing, row.Standing()), max(left, row.TimeLag.Or(0)); row.Moved && row.Owes {
			delay, unread = max(delay, row.Delay), unread+row.last.Unread
		}
	}
	if g.Unwatched > 0 {
		t.Habit.Stalls.Away()
		t.Habit.Delays.Away()
	}
	if c := t.cycle; c.seen {
		if g.Alarmed {
			c.signs |= usual.Alarm
		}
		h := &t.Habit
		if !h.Known(at.Wall) && !g.Alarmed { // nothing yet speaks against it
			c.signs |= usual.Explained
		}
		if age, known := c.age.Get(); known {
			h.Hold.learn(age, delay, min(at.Monotonic-t.cycleAt, c.stall+g.Interval+time.Hour), g.Interval, t.Draining && unread > fewRecords)
		}
		if !t.endsShortRun(at.Monotonic, g.Interval) {
			h.learn(at.Wall, c, g.Interval)
		}
		if !t.Draining && !g.Resting { // to work off a backlog is not to be prompt, or late
			t.learnDelay(at.Wall, delay-h.Hold.Age.Or(0), c.signs&usual.Alarm)
		}
		if !t.Draining || c.stall > promptWait {
			h.Stalls.Add(at.Wall, c.stall, c.signs)
		} else if delay > time.Minute {
			h.Stalls.Away()
		}
		if c.stall > NoHistory {
			h.Attended = lag.NaturalOf(lag.KnownIf(max(c.attended, h.Attended.Or(0)*9/10), c.stall <= t.Stall.Allowed()))
		}
		h.Left, t.cycle, t.cycleAt, t.cycleStall = left-at.Wall.Sub(time.Unix(h.Since, 0)), cycle{}, at.Monotonic, c.stall
	}
	t.Stall = t.Habit.Stalls.Allow(at.Wall, at.Wall.Add(-standing), loneStall)
	if t.Stall.Guessed && t.Habit.Left > t.Stall.Period/8 { // a group that stops in the middle of a backlog is not between two runs
		t.Stall = usual.Allowance{AnyTime: 2 * t.Habit.Beat}
	}
	t.StallAfter, t.DelayTarget = g.Policy.StallAfter, g.Policy.DelayTarget
	known := t.Habit.Known(at.Wall)
	if g.Policy.LearnWindow && known && !t.Stall.Guessed {
		t.StallAfter = max(t.StallAfter, t.Stall.Allowed())
	}
	t.OverdueAfter = min(t.StallAfter, max(min(t.Habit.Beat, time.Minute)*5/4+g.Interval*3/2, t.Stall.Allowed()*2/3))
	if !known {
		t.OverdueAfter = max(t.OverdueAfter, g.Policy.StallAfter/4)
	}
	if g.Policy.LearnTarget && known {
		t.DelayTarget += t.UsualWait()
	}
}

// endsShortRun reports whether this scrape's commits are the rest of a run that the scrape before saw begin. They would halve
// the Beat, which is all that tells of a period under a minute.
func (t *GroupTopic) endsShortRun(now, interval time.Duration) bool {
	return now-t.cycleAt < interval*3/2 && t.cycleStall > 2*interval && t.cycleStall < time.Minute
}

func (t *GroupTopic) learnDelay(wall time.Time, delay time.Duration, signs usual.Signs) {
	h := &t.Habit
	if t.Produced.ProduceRate.Or(0) > alike*t.Traffic.Rate && t.ConsumeRate.Or(0) >= t.Traffic.Rate {
		signs |= usual.Explained // by a surge
	}
	if h.Delays.Add(wall, delay, signs); delay < time.Minute {
		h.Leeway = h.Delays.Allow(wall, wall, 0).AnyTime
	}
}

// ExtraDelay is how old, beyond the Hold, the records are that the last commit left.
func (r Row) ExtraDelay() time.Duration { return r.Delay - r.Topic.Habit.Hold.Age.Or(0) }

// DelayAllowance judges such a delay. At any time, only the Leeway is allowed.
func (t *GroupTopic) DelayAllowance(wall time.Time, delay time.Duration) usual.Allowance {
	a := t.Habit.Delays.Allow(wall, wall.Add(-delay), 0)
	a.AnyTime = t.Habit.Leeway
	return a
}

func (h *Habit) learn(wall time.Time, c cycle, interval time.Duration) {
	if h.Commits == 0 {
		h.Since = wall.Unix()
	} else if c.stall <= NoHistory && c.signs&usual.Alarm == 0 {
		h.Beat += (c.stall - h.Beat) / time.Duration(min(h.Commits, 8))
	}
	if h.Commits = min(h.Commits+1, 100); h.Regular < enoughCommits {
		if h.Regular++; !c.whole && c.stall > max(promptWait, interval) {
			h.Regular = 0
		}
	}
}

// Known reports whether the habit rests on enough commits. Those on a quiet topic each show only a part of the period.
func (h *Habit) Known(wall time.Time) bool {
	return h.Regular == enoughCommits || h.Commits >= enoughCommits && wall.Unix()-h.Since >= int64(24*time.Hour/time.Second)
}

// Clone returns a habit that shares nothing with this one.
func (h Habit) Clone() Habit {
	h.Stalls, h.Delays = h.Stalls.Clone(), h.Delays.Clone()
	return h
}

// Period is how long records usually wait for the next commit.
func (t *GroupTopic) Period() time.Duration {
	if t.Stall.Guessed {
		return t.Habit.Beat
	}
	return max(t.Habit.Beat, t.Stall.Period)
}

// UsualWait is how old the oldest unread record usually gets at this hour.
func (t *GroupTopic) UsualWait() time.Duration {
	return max(t.Habit.Beat, lag.KnownIf(t.Stall.Usual, !t.Stall.Guessed).Or(0), t.Held()+min(t.Habit.Beat, promptWait))
}

// CommitDue is how long a working group can go without a commit being seen.
func (r Row) CommitDue() time.Duration { return r.Topic.Period()*5/4 + r.Group.Interval*3/2 }

// Usually sums up the group's habits, with the longest of each part.
func (g *Group) Usually(wall time.Time) lag.Habit {
	habit := lag.Habit{Step: lag.KnownIf(g.Step.Size, g.Step.seen())}
	for _, t := range g.Topics {
		known := t.Habit.Known(wall) && !t.Stall.Guessed
		habit.Period = lag.Larger(habit.Period, lag.KnownIf(t.Period().Round(time.Second), known))
		habit.Delay = lag.Larger(habit.Delay, lag.KnownIf(t.Held().Round(time.Second), known))
		habit.Remainder = max(habit.Remainder, t.Remainder)
	}
	return habit
}
