package tracker

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const (
	longestPeriod = 25 * time.Hour
	// quickWait is the longest wait that is part of steady work, and not a pause between runs or checkpoints.
	quickWait = 45 * time.Second
	// noDelay is the most by which records may be older than the period at their commit, and count as prompt.
	noDelay = 30 * time.Second
	// relearnAfter is how long something slower must repeat regularly before it replaces a habit.
	relearnAfter = 18 * time.Hour
	// enoughWaits is how many waits tell a period when none of them is known to span all of it.
	enoughWaits = 8
	// fewRecords is a backlog that can shrink for minutes by chance.
	fewRecords = 30
)

// A cycle is what the commits that one scrape found tell of how a group commits. It has the longest of each.
type cycle struct {
	seen     bool
	advanced bool          // a commit has been shown to the step, even if it tells nothing of the period
	wait     time.Duration // of records, for this commit
	whole    bool          // records waited for most of the time since the commit before, so the wait is near a whole period
	unowned  bool          // for some of that time, no member owned the partition
	age      time.Duration // of the oldest record that was committed, in the scrape before
	left     time.Duration // the age of the oldest that was not
}

// A Habit is a group's commit period and usual delay, with the evidence that may set or replace them.
type Habit struct {
	Period lag.Maybe[time.Duration] `json:"period,omitzero"`
	Delay  lag.Maybe[time.Duration] `json:"delay,omitzero"`

	Commits  int           `json:"commits,omitzero"`  // that were seen, until there is a period
	Age      time.Duration `json:"age,omitzero"`      // of the records of the last commit
	MidRun   bool          `json:"mid_run,omitzero"`  // that commit left it gaining on most of a backlog
	Draining bool          `json:"draining,omitzero"` // or on any that is older than this run

	// Until there is a period.
	Long  Streak `json:"long,omitzero"`  // the longest waits, and those like them
	Whole Streak `json:"whole,omitzero"` // those of them that span a period
	Short Streak `json:"short,omitzero"` // the much shorter ones since

	// Afterwards.
	Slower Streak `json:"slower,omitzero"` // waits well above the period
	Later  Streak `json:"later,omitzero"`  // delays well above the usual one, or any while there is none
	Recent Streak `json:"recent,omitzero"` // all ages, since it was last asked whether the group has become quicker
}

// learn takes in one cycle. worked is for how long the group was seen working before that cycle's wait.
func (h *Habit) learn(now, interval, worked time.Duration, c cycle) {
	c.wait, h.Age = min(c.wait, longestPeriod), c.age
	period, known := h.Period.Get()
	quick := max(quickWait, interval)
	if known && period <= quick && c.unowned && c.wait > max(3*worked, 3*quick) {
		// What we took for a service was the first run of a job.
		*h, known = Habit{Commits: 1, Age: c.age}, false
	}
	if known {
		h.revise(now, interval, c)
	} else {
		h.findPeriod(now, interval, c)
	}
	if period, known := h.Period.Get(); known {
		if h.Delay.IsKnown() { // a longer wait is then evidence of a longer period, and must not count twice
			period = max(period, c.wait)
		}
		h.findDelay(now, interval, max(c.age-period, 0))
	}
}

func (h *Habit) findPeriod(now, interval time.Duration, c cycle) {
	telling := c.whole || c.wait <= max(quickWait, interval)
	if h.Commits++; h.Commits == 1 && c.age > c.wait {
		// The wait began before we looked. That may lengthen our patience, but is no period.
		c.wait, telling = min(c.age, longestPeriod), c.age <= max(quickWait, interval)
	}
	if c.wait > 2*h.Long.Max+interval {
		h.Long, h.Whole = Streak{}, Streak{}
	}

	switch {
	case 2*c.wait+interval < h.Long.Max && telling:
		// Quick commits after a long wait are a run of a job. If they go on, it is a service that was down.
		h.Short.add(now, c.wait)
		run := h.Long.Max / 3
		if h.Whole.Count > 0 {
			run = h.Long.Max
		}
		if h.Short.Count >= 3 && now-h.Short.Since >= run {
			h.settle(now, h.Short.Max)
		}
	case h.Long.Count > 0 && now-h.Long.At < c.wait/2: // another partition's share of the same wait
		h.Long.Max, h.Short = max(h.Long.Max, c.wait), Streak{}
	default:
		h.Long.add(now, c.wait)
		if h.Short = (Streak{}); telling {
			h.Whole.add(now, c.wait)
		}
		if h.Long.Count >= 3 && h.Whole.Count >= 2 {
			h.settle(now, max(h.Whole.mean(), h.Long.Max/2))
		} else if h.Long.Count >= enoughWaits {
			h.settle(now, h.Long.Max)
		}
	}
}

func (h *Habit) settle(now, period time.Duration) {
	*h = Habit{Period: lag.Known(period.Round(time.Second)), Delay: h.Delay, Age: h.Age, Recent: Streak{Since: now}}
}

// revise replaces a period only with one that has held for most of a day: a consumer that degrades must not teach us
// that slow is normal.
func (h *Habit) revise(now, interval time.Duration, c cycle) {
	period := h.Period.Or(0)
	if c.wait > max(period*5/4+interval, quickWait) && (h.Slower.Count == 0 || now-h.Slower.At >= c.wait/2) {
		if now-h.Slower.At > 3*c.wait+time.Hour {
			h.Slower = Streak{}
		}
		if h.Slower.extend(now, c.wait, h.Slower.First/4+interval); h.Slower.lasted(relearnAfter) {
			h.settle(now, h.Slower.mean())
			return
		}
	}

	// To take a group for quicker than it is would page for nothing, so that takes a whole day and several periods.
	h.Recent.add(now, max(c.age, c.wait))
	if h.Recent.Count >= enoughWaits && h.Recent.lasted(max(longestPeriod, enoughWaits*period)) {
		if longest := h.Recent.Max; 2*longest+quickWait < period+h.Delay.Or(0) {
			h.Period, h.Delay = lag.Known(min(period, longest).Round(time.Second)), lag.Known(max(longest-period, 0).Round(time.Second))
		}
		h.Recent = Streak{}
	}
}

func (h *Habit) findDelay(now, interval, delay time.Duration) {
	usual, known := h.Delay.Get()
	// A first delay must be steady enough to tell it from a backlog that drains or grows.
	margin, span := interval+2*lag.Tolerance(time.Minute, delay), max(3*time.Minute, delay/5)
	if known {
		margin, span = h.Later.First/4+interval, relearnAfter
	}
	switch {
	case !known && delay <= noDelay:
		h.Delay, h.Later = lag.Known[time.Duration](0), Streak{}
	case known && delay <= usual+2*noDelay:
		h.Later = Streak{}
	default:
		if h.Later.extend(now, delay, margin); h.Later.lasted(span) {
			h.Delay, h.Later = lag.Known(min(h.Later.mean(), longestPeriod).Round(time.Second)), Streak{}
		}
	}
}

// over returns the policy that is in force: what the user wrote, and for the rest what follows from the habit.
func (h *Habit) over(policy lag.Policy) lag.Policy {
	period, delay := h.Period.Or(0), h.Delay.Or(0)
	if policy.LearnWindow {
		policy.StallAfter = max(policy.StallAfter, 2*period)
		if delay > 0 { // on a quiet topic, one record waits all of the delay with the commit standing still
			policy.StallAfter = max(policy.StallAfter, (period+delay)*5/4+time.Minute)
		}
	}
	if policy.LearnTarget {
		policy.DelayTarget += period + delay
	}
	return policy
}

// Usually returns what is known of the group's habit.
func (g *Group) Usually() lag.Habit {
	habit := lag.Habit{Period: g.Habit.Period, Delay: g.Habit.Delay, Step: lag.KnownIf(g.Step.Size, g.Step.known())}
	for _, topic := range g.Topics {
		habit.Remainder = max(habit.Remainder, topic.Remainder)
	}
	return habit
}

// IsPeriodic reports whether the group is known to pause between its commits.
func (h *Habit) IsPeriodic() bool { return h.Period.Or(0) > quickWait }

// Suspected returns the longest wait that may be usual, though that is not yet known. A group that stopped in the middle
// of a backlog, or whose members stopped on one, is not between two runs.
func (g *Group) Suspected() time.Duration {
	h := &g.Habit
	switch {
	case h.MidRun, h.Draining && g.Members.Or(0) > 0:
		return 0
	case !h.Period.IsKnown() && h.Long.Max > quickWait && h.Whole.Count == 0 && g.Members.Or(0) == 0 && (g.HadMembers || h.Short.Count > 0):
		return longestPeriod // it worked off a backlog and left, and we may have seen only the end of that run
	case !h.Period.IsKnown():
		return h.Long.Max
	case !h.Delay.IsKnown():
		return min(h.Age, longestPeriod)
	default:
		return 0
	}
}

// observeHabit takes in the commits that this scrape found.
func (g *Group) observeHabit(interval time.Duration) {
	c := g.cycle
	if g.cycle = (cycle{}); c.seen {
		h := &g.Habit
		h.learn(g.Watched, interval, g.Watched-c.wait-g.FirstAlive.Or(g.Watched), c)
		var run time.Duration // a job may leave what came during its run for the next one
		if h.Long.Count > 0 {
			run = g.Watched - h.Long.At + 2*interval
		}
		half, untouched := max(h.Long.Max, h.Age)/2, false
		h.Draining = false
		for row := range g.Rows() {
			left := row.TimeLag.Or(0)
			h.Draining = h.Draining || row.Late && row.Topic.Draining && left > run && row.backlog.Unread > fewRecords
			// A consumer that waits by design never reads records that are much newer than those it leaves.
			untouched = untouched || row.Waiting && left > max(half, c.age+2*quickWait)
		}
		h.MidRun = h.Draining && c.left > half || untouched
	}
	if c.seen || g.progressed || g.Members.Or(0) > 0 {
		g.FirstAlive, g.LastAlive = lag.Known(g.FirstAlive.Or(g.Watched)), lag.Known(g.Watched)
	}
	g.HadMembers, g.progressed, g.Policy = g.HadMembers || g.Members.Or(0) > 0, false, g.Habit.over(g.Entry.Policy)
}

// addToCycle takes in a commit that has just moved forward, before the partition's history does.
func (r Row) addToCycle(now time.Duration, tick tick) {
	c, wait := &r.Group.cycle, r.stalledAfter(tick)
	if r.Stalled == 0 && tick.watched < 2*tick.interval { // it was never seen to stand, and the wait may be far under an interval
		wait = min(wait, r.age)
	}
	if !c.seen || wait > c.wait {
		c.wait, c.whole, c.unowned = wait, r.HasMoved && 2*wait >= now-r.movedAt, r.unowned
	}
	c.seen, c.age, c.left = true, max(c.age, r.age), max(c.left, r.TimeLag.Or(0))
}

// CommitDue is how long a working group can go without a commit being seen.
func (g *Group) CommitDue(interval time.Duration) time.Duration {
	return g.Habit.Period.Or(0)*5/4 + interval*3/2
}

// withoutHabit is how long a group that we know nothing of must be stuck before that is worth a page.
const withoutHabit = 15 * time.Minute

// Patience is how long a partition of the group must stand still before that is worth a page.
func (g *Group) Patience() time.Duration {
	patience := g.Policy.StallAfter * 4 / 3
	if !g.Policy.LearnWindow {
		return patience
	}
	shortRun := 2 * g.Entry.Policy.StallAfter // of a job that comes every few minutes
	switch steady := g.Habit.Short.lasted(shortRun) && g.Habit.Short.mean() <= quickWait; {
	case !g.Habit.Period.IsKnown() && !steady:
		patience = max(patience, withoutHabit)
	case g.Watched-g.FirstAlive.Or(0) < shortRun:
		patience = g.Policy.StallAfter * 3 / 2
	}
	return max(patience, 2*g.Suspected()*4/3)
}
