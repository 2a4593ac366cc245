package kafka

import "sync"

// sideBySide sorts the items by broker, and works on all the brokers at once.
func sideBySide[T any](items []T, brokerOf func(T) string, work func(address string, items []T)) {
	var wg sync.WaitGroup
	for address, items := range groupBy(items, brokerOf) {
		wg.Go(func() { work(address, items) })
	}
	wg.Wait()
}

func groupBy[T any, K comparable](items []T, keyOf func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, item := range items {
		key := keyOf(item)
		groups[key] = append(groups[key], item)
	}
	return groups
}

// async starts the work, and returns a function that waits for its result.
func async[T any](s *Session, work func() T) func() T {
	wait := sync.OnceValue(work)
	s.background.Go(func() { wait() })
	return wait
}
