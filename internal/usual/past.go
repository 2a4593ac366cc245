package usual

import "slices"

// Since returns when the history begins, in Unix seconds, or 0 if it knows nothing.
func (h *History) Since() int64 {
	if len(h.shifts) == 0 {
		return 0
	}
	return int64(h.shifts[0].from)
}

// Prepend takes over a history that ends no later than this one begins.
func (h *History) Prepend(earlier History) {
	for _, s := range h.shifts {
		earlier.work(s)
		earlier.away = true // what was apart stays apart
	}
	h.waits, h.shifts = slices.Concat(earlier.waits, h.waits), earlier.shifts
	h.waitEnd, h.pattern = max(h.waitEnd, earlier.waitEnd), pattern{}
}

// Until returns when the last wait ended, in Unix seconds, or 0 if it knows none.
func (h *History) Until() int64 {
	if len(h.shifts) == 0 {
		return 0
	}
	return int64(h.shifts[len(h.shifts)-1].to)
}
