package tracker

// fewestStep is the smallest number of records that could not be common to three commits by chance.
const fewestStep = 20

// A Step is the evidence that a group commits by count.
type Step struct {
	Size   int64 `json:"size"`
	Count  int   `json:"count"`  // commits that advanced by a multiple of it
	Varied bool  `json:"varied"` // and not only because the producers did too
	Misses int   `json:"misses"` // commits since that did not

	Prompt int8 `json:"prompt,omitzero"` // by how many the recent commits that no record was seen to wait for outnumber the others
}

// seen reports whether records were seen to wait for the step. A prompt consumer at a steady pace advances by equal
// amounts too.
func (s Step) seen() bool { return s.known() && s.Prompt < 2 }

func (s *Step) countWait(waited bool) {
	if waited {
		s.Prompt = max(s.Prompt-1, 0)
	} else {
		s.Prompt = min(s.Prompt+1, 4)
	}
}

func (s Step) known() bool { return s.Count >= 3 && s.Varied && s.Size >= fewestStep }

// slack is how far a sink's commits may be from its step. Transaction markers take offsets too, and a commit that is
// sent in the background may take in a record or two more.
func slack(offsets int64) int64 { return 3 + offsets/50 }

func isNearMultiple(offsets, size int64) bool {
	multiple := max((offsets+size/2)/size, 1) * size
	return max(offsets-multiple, multiple-offsets) <= slack(offsets)
}

// learn takes in how far one commit advanced. Only a Connect sink may be inexact: anything that commits by the clock on
// steady traffic is nearly regular too. For others, only a scrape's first commit counts in favour, since producers that
// take the partitions in turn make all of them advance alike.
func (s *Step) learn(advance int64, varied func(size int64) bool, sink, first bool) {
	size := advance
	for rest := s.Size; rest != 0; {
		size, rest = rest, size%rest
	}
	switch {
	case s.Count == 0, size >= max(fewestStep, s.Size/16):
	case sink && isNearMultiple(advance, s.Size):
		size = s.Size
	case sink && advance >= max(fewestStep, s.Size/16) && isNearMultiple(s.Size, advance):
		size = advance
	case sink && s.known() && advance > s.Size: // several files at once
		return
	case sink && s.known() && s.Misses < 2: // it also writes what it holds when it is rebalanced
		s.Misses++
		return
	default:
		*s = Step{Size: advance, Count: 1}
		return
	}
	s.Size, s.Varied = size, s.Varied || s.Count > 0 && varied(size)
	if first || sink {
		s.Count = min(s.Count+1, 3)
	}
}
