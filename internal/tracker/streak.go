package tracker

import "time"

// A Streak is a series of durations that agree with one another. Its times are on the group's clock.
type Streak struct {
	First time.Duration `json:"first"`
	Sum   time.Duration `json:"sum"`
	Max   time.Duration `json:"max"`
	Count int           `json:"count"`
	Since time.Duration `json:"since"`
	At    time.Duration `json:"at"` // of the last
}

func (s *Streak) add(now, d time.Duration) {
	if s.Count == 0 {
		s.First, s.Since = d, now
	}
	s.Sum, s.Max, s.Count, s.At = s.Sum+d, max(s.Max, d), s.Count+1, now
}

// extend adds a duration if it is within the margin of the first, and otherwise starts again with it.
func (s *Streak) extend(now, d, margin time.Duration) {
	if (d - s.First).Abs() > margin {
		*s = Streak{}
	}
	s.add(now, d)
}

func (s Streak) mean() time.Duration { return s.Sum / time.Duration(max(s.Count, 1)) }

func (s Streak) lasted(span time.Duration) bool { return s.Count >= 3 && s.At-s.Since >= span }
