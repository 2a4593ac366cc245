package receiver

import "time"

// AwaitStore returns when all that was asked of the store has been tried.
func (s *Scraper) AwaitStore() {
	if s.store.worker != nil {
		s.store.worker.await(time.Minute, func(work storeWork) bool { return work.tried == work.asked })
	}
}
