package lag

import "cmp"

// Maybe is a value that may be unknown. The zero Maybe is unknown, so nothing is reported by accident.
type Maybe[T any] struct {
	value T
	known bool
}

// Known wraps a value that was really read or computed.
func Known[T any](value T) Maybe[T] { return Maybe[T]{value, true} }

// Get returns the value, which means nothing unless the second result is true.
func (m Maybe[T]) Get() (T, bool) { return m.value, m.known }

// IsKnown reports whether there is a value.
func (m Maybe[T]) IsKnown() bool { return m.known }

// Larger returns the larger of two values, or the only one that is known.
func Larger[T cmp.Ordered](a, b Maybe[T]) Maybe[T] {
	if b.known && (!a.known || b.value > a.value) {
		return b
	}
	return a
}
