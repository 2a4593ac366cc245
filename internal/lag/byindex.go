package lag

import (
	"cmp"
	"slices"
)

// ByIndex holds values for some of a topic's partitions, in order of their index. It takes a fraction of a map's memory.
type ByIndex[T any] []Indexed[T]

// An Indexed is the value of one partition.
type Indexed[T any] struct {
	Index int32
	Value T
}

// Sorted puts values in order, in place. Of those with one index, the first stays.
func Sorted[T any](values []Indexed[T]) ByIndex[T] {
	slices.SortStableFunc(values, func(a, b Indexed[T]) int { return cmp.Compare(a.Index, b.Index) })
	return slices.CompactFunc(values, func(a, b Indexed[T]) bool { return a.Index == b.Index })
}

func (b ByIndex[T]) find(index int32) (at int, found bool) {
	if at = int(index); at >= 0 && at < len(b) && b[at].Index == index {
		return at, true
	}
	return slices.BinarySearchFunc(b, index, func(v Indexed[T], index int32) int { return cmp.Compare(v.Index, index) })
}

// Get returns a partition's value, or the zero value.
func (b ByIndex[T]) Get(index int32) (value T, found bool) {
	at, found := b.find(index)
	if found {
		value = b[at].Value
	}
	return value, found
}

// With adds or replaces a value, as append would.
func (b ByIndex[T]) With(index int32, value T) ByIndex[T] {
	at, found := b.find(index)
	if !found {
		return slices.Insert(b, at, Indexed[T]{index, value})
	}
	b[at].Value = value
	return b
}
