package kafka

import "time"

// maxRounds bounds the probes, or the fetches, that one partition is sent in a row.
const maxRounds = 32

// A budget says when to stop starting probes or fetches. What is then still open goes on in the next scrape.
type budget struct {
	work time.Duration // of one broker, added up over its lanes
	stop time.Time
}

func (s *Session) budget() budget {
	work := s.timeout / 4
	return budget{work, time.Now().Add(min(work, time.Until(s.deadline)/2))}
}
