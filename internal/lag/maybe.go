package lag

import (
	"cmp"
	"encoding/json"
)

// Maybe is a value, or the reason why it is unknown. The zero Maybe is unknown, so nothing is reported by accident.
type Maybe[T any] struct {
	value  T
	known  bool
	reason Reason
}

// Known wraps a value that was really read or computed.
func Known[T any](value T) Maybe[T] { return Maybe[T]{value: value, known: true} }

// KnownIf returns the value if there is one, and else one that is unknown through no fault.
func KnownIf[T any](value T, known bool) Maybe[T] {
	if !known {
		return Maybe[T]{}
	}
	return Known(value)
}

// UnknownFor returns a value that a fault kept from being read.
func UnknownFor[T any](reason Reason) Maybe[T] { return Maybe[T]{reason: reason} }

// Because gives a reason to an unknown value that has none.
func (m Maybe[T]) Because(reason Reason) Maybe[T] {
	if !m.known && m.reason == NoFault {
		m.reason = reason
	}
	return m
}

// Reason says why there is no value.
func (m Maybe[T]) Reason() Reason { return m.reason }

// Get returns the value, which means nothing unless the second result is true.
func (m Maybe[T]) Get() (T, bool) { return m.value, m.known }

// Or returns the value, or the given one if it is unknown.
func (m Maybe[T]) Or(fallback T) T {
	if m.known {
		return m.value
	}
	return fallback
}

// IsKnown reports whether there is a value.
func (m Maybe[T]) IsKnown() bool { return m.known }

// MarshalJSON writes the value, or null.
func (m Maybe[T]) MarshalJSON() ([]byte, error) {
	if !m.known {
		return []byte("null"), nil
	}
	return json.Marshal(m.value)
}

// UnmarshalJSON reads a value, or null.
func (m *Maybe[T]) UnmarshalJSON(text []byte) error {
	*m = Maybe[T]{known: string(text) != "null"}
	return json.Unmarshal(text, &m.value)
}

// Larger returns the larger of two values, or the only one that is known.
func Larger[T cmp.Ordered](a, b Maybe[T]) Maybe[T] {
	if b.known && (!a.known || b.value > a.value) {
		return b
	}
	return a
}
