package receiver

import (
	"context"
	"time"
)

// ReadEnds reads the partitions' ends between two scrapes, which spares the next one its lookups for healthy groups.
func (s *Scraper) ReadEnds(ctx context.Context, timeout time.Duration) {
	s.engine.SeeEnds(s.client.Ends(ctx, timeout, s.engine.Partitions()))
}

// scheduleEnds has ReadEnds called when the engine wants it. It returns a function that calls that off, and waits
// until it has returned.
func (s *Scraper) scheduleEnds() (stop func()) {
	at, ahead, wanted := s.engine.EndsDue()
	if !wanted || !s.settings.ReadEndsBetween {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		select {
		case <-time.After(at - s.settings.Clock().Monotonic):
			s.ReadEnds(ctx, min(ahead, s.settings.Timeout))
		case <-ctx.Done():
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
