package replay

import (
	"context"
	"sync"
)

// A batch is scrapes that change goroutines together, since one alone may have too few rows to be worth it.
type batch struct {
	scrapes []Scrape
	rows    []Row // which they share
	err     error // that follows them
}

const batchRows = 2048

// readAhead reads a recording on a goroutine of its own, a few batches ahead of the caller. It does not wait for that
// goroutine, which may be reading a pipe that nobody writes to.
func readAhead(ctx context.Context, recording Recording) Recording {
	return func(yield func(Scrape, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		full, spare := make(chan *batch, 4), &sync.Pool{New: func() any { return &batch{} }}
		go fillBatches(ctx, recording, full, spare)
		for {
			select {
			case <-ctx.Done():
			case b, more := <-full:
				if !more && ctx.Err() == nil {
					return
				}
				if more {
					if !b.each(yield) {
						return
					}
					spare.Put(b)
				}
			}
			if ctx.Err() != nil {
				yield(Scrape{}, ctx.Err())
				return
			}
		}
	}
}

func fillBatches(ctx context.Context, recording Recording, full chan<- *batch, spare *sync.Pool) {
	defer close(full)
	b := &batch{}
	send := func() bool {
		select {
		case full <- b:
			b = spare.Get().(*batch)
			b.scrapes, b.rows = b.scrapes[:0], b.rows[:0]
			return true
		case <-ctx.Done():
			return false
		}
	}
	for scrape, err := range recording {
		if b.err = err; err != nil {
			break
		}
		b.rows = append(b.rows, scrape.Rows...)
		b.scrapes = append(b.scrapes, Scrape{scrape.At, b.rows[len(b.rows)-len(scrape.Rows):]})
		if len(b.rows) >= batchRows && !send() {
			return
		}
	}
	send()
}

// each reports whether to go on.
func (b *batch) each(yield func(Scrape, error) bool) bool {
	for _, scrape := range b.scrapes {
		if !yield(scrape, nil) {
			return false
		}
	}
	if b.err != nil {
		yield(Scrape{}, b.err)
	}
	return b.err == nil
}
