package lag

// A Natural is a [Maybe] of a number that is never below zero, in half the memory. That counts where there is one for
// each commit. The zero Natural is unknown.
type Natural[T ~int64] struct {
	code T // the value's complement, which is below zero; or the reason why it is unknown
}

// NaturalOf takes a value below zero for zero.
func NaturalOf[T ~int64](m Maybe[T]) Natural[T] {
	if !m.known {
		return Natural[T]{T(m.reason)}
	}
	return KnownNatural(m.value)
}

// KnownNatural wraps a value that was really read or computed.
func KnownNatural[T ~int64](value T) Natural[T] { return Natural[T]{^max(value, 0)} }

// Maybe returns the value, or the reason why it is unknown.
func (n Natural[T]) Maybe() Maybe[T] { return Maybe[T]{n.Or(0), n.IsKnown(), Reason(max(n.code, 0))} }

// Get returns the value, which is 0 unless the second result is true.
func (n Natural[T]) Get() (T, bool) { return n.Or(0), n.IsKnown() }

// Or returns the value, or the given one if it is unknown.
func (n Natural[T]) Or(fallback T) T {
	if n.IsKnown() {
		return ^n.code
	}
	return fallback
}

// IsKnown reports whether there is a value.
func (n Natural[T]) IsKnown() bool { return n.code < 0 }

// MarshalJSON writes the value, or null.
func (n Natural[T]) MarshalJSON() ([]byte, error) { return n.Maybe().MarshalJSON() }

// UnmarshalJSON reads a value, or null.
func (n *Natural[T]) UnmarshalJSON(text []byte) error {
	var m Maybe[T]
	err := m.UnmarshalJSON(text)
	*n = NaturalOf(m)
	return err
}
