package tracker

// fewestStep is the smallest number of records that could not be common to three commits by chance.
const fewestStep = 20

// A Step is the evidence that a group commits by count.
type Step struct {
	Size   int64 `json:"size"`
	Count  int   `json:"count"`  // commits that advanced by a multiple of it
	Varied bool  `json:"varied"` // and not only because the producers did too
	Misses int   `json:"misses"` // commits since that did not
}

func (s Step) known() bool { return s.Count >= 3 && s.Varied && s.Size >= fewestStep }

func (s *Step) learn(advance int64, varied func(size int64) bool, sink bool) {
	common := advance
	for rest := s.Size; rest != 0; {
		common, rest = rest, common%rest
	}
	switch {
	case s.Count > 0 && common >= max(fewestStep, s.Size/16):
		*s = Step{Size: common, Count: min(s.Count+1, 3), Varied: s.Varied || varied(common)}
	case s.known() && sink && s.Misses < 2: // it also writes what it holds when it is rebalanced
		s.Misses++
	default:
		*s = Step{Size: advance, Count: 1}
	}
}
