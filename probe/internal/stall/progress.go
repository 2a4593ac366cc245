package stall

import (
	"fmt"
	"time"
)

// A progress is all that is known of one partition.
type progress struct {
	ownership
	assignment

	latest     PollStart // of the newest reading
	readFailed bool      // that reading failed
	known      bool      // some reading did not
	commit     Commit
	end        int64

	next  int64 // the consumer has nothing to read below this offset
	found bool  // and has a record at it
	wait  *wait // nil while nothing is unread
}

// An assignment is the part of a progress that starts afresh each time the partition is assigned.
type assignment struct {
	origin    int64 // where a consumer with no usable commit began; otherwise 0
	hasOrigin bool

	commitReads, logReads, fetches outage
}

// A wait is a time in which offsets are unread and the commit stays where it is.
type wait struct {
	lasted    time.Duration
	countedTo time.Duration
	firstEnd  int64 // the end when it began
	confirmed bool  // it is for a record, and not for markers or aborted records
}

func (t *progress) record(s PollStart, r Reading, rules Rules, now time.Time) {
	if s.poll < t.latest.poll { // from a former leader that took long to answer
		return
	}
	sameAssignment, hadFailed := s.assignment == t.latest.assignment, t.readFailed
	t.latest, t.readFailed = s, r.Commit.Err != nil || r.Log.Err != nil
	t.commitReads.note(s, r.Commit.Err)
	if r.Commit.Err == nil {
		t.logReads.note(s, r.Log.Err)
	}
	if t.readFailed {
		return
	}

	if !r.Commit.Exists && sameAssignment && t.known { // a running consumer keeps its place when its commit expires
		r.Commit = t.commit
	}
	if r.Commit != t.commit || r.Log.End < t.end {
		t.next, t.found, t.wait = 0, false, nil
	}
	t.known, t.commit, t.end = true, r.Commit, r.Log.End
	if position := t.position(s, r, rules); position > t.next {
		t.next, t.found = position, false
	}

	// A cooperative consumer keeps its partitions through a rebalance, but cannot commit until that is over.
	// Where the partition changed hands, the time owned has already left the rebalance out.
	excused := r.Rebalancing && s.held && sameAssignment
	switch {
	case t.wait == nil || t.next >= t.end:
		t.restart(now)
	case s.owned > t.wait.countedTo:
		if !hadFailed && !excused {
			t.wait.lasted += s.owned - t.wait.countedTo
		}
		t.wait.countedTo = s.owned
	}
}

// position returns the offset that the consumer has reached, as far as Kafka can tell.
func (t *progress) position(s PollStart, r Reading, rules Rules) int64 {
	if !t.hasOrigin {
		t.origin, t.hasOrigin = 0, s.assignment == t.assignments
		if rules.FromEnd && (!r.Commit.Exists || r.Commit.Offset < r.Log.Start) {
			t.origin = r.Log.End
		}
	}
	return max(r.Commit.Offset, r.Log.Start, t.origin)
}

// restart ends the wait, and begins another if anything is unread.
func (t *progress) restart(now time.Time) {
	t.wait, t.fetches = nil, outage{}
	if t.next < t.end {
		t.wait = &wait{countedTo: t.owned(now), firstEnd: t.end, confirmed: t.found}
	}
}

// needsFetch reports whether the commit has stood for two polls before offsets that may not be records.
func (t *progress) needsFetch() bool {
	return !t.readFailed && t.wait != nil && t.wait.lasted > 0 && !t.found
}

func (t *progress) recordFetch(from int64, f FetchResult, now time.Time) {
	if t.wait == nil || from != t.next {
		return
	}
	t.fetches.note(t.latest, f.Err)
	if f.Err != nil {
		return
	}
	t.next, t.found = f.Next, f.Record
	switch {
	case t.next >= t.end, t.found && !t.wait.confirmed && t.next >= t.wait.firstEnd: // the wait was for no record
		t.restart(now)
	case t.found:
		t.wait.confirmed = true
	}
}

func (t *progress) verdict(rules Rules) error {
	// Another replica may have moved the commit while the partition was away.
	if !t.held || t.latest.assignment != t.assignments {
		return nil
	}
	if !rules.IgnoreReadErrors {
		for _, reads := range []struct {
			of string
			outage
		}{{"committed offset", t.commitReads}, {"end offset", t.logReads}, {"next record", t.fetches}} {
			if reads.lasted() >= rules.Window {
				return fmt.Errorf("its %s could not be read for %s (%s): %w", reads.of, Round(reads.lasted()), t.offsets(), reads.err)
			}
		}
	}
	if !t.readFailed && t.found && t.wait != nil && t.wait.lasted >= rules.Window {
		return fmt.Errorf("stalled for %s with records unread (%s)", Round(t.wait.lasted), t.offsets())
	}
	return nil
}

func (t *progress) offsets() string {
	if !t.known {
		return "offsets unknown"
	}
	return fmt.Sprintf("commit %s, end %d", t.commit, t.end)
}

// Round makes a duration fit to be shown.
func Round(d time.Duration) time.Duration { return d.Round(100 * time.Millisecond) }
