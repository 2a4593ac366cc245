package engine

import (
	"context"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// A blocker is the transaction that a partition was last found blocked by.
type blocker struct {
	generation  int32
	start       int64 // its first offset
	transaction lag.Maybe[lag.Transaction]
	tries       int
	wait        int // scrapes until the next try
}

// longestBlockerWait is an hour at the default interval. A try for an id that we may not describe is a line in a broker's log.
const longestBlockerWait = 240

// nameTransactions asks about each transaction that blocks a partition until it has a name, and tells the blocked groups.
func (e *Engine) nameTransactions(ctx context.Context, session Session) {
	var blocked []tracker.Row
	blockers, unnamed := map[lag.Partition]blocker{}, map[lag.Partition]int64{}
	for _, g := range e.tracker.Groups() {
		g.Transactions = nil
		for row := range g.Rows() {
			if !row.Known() {
				if b, remembered := e.blockers[row.ID()]; remembered {
					blockers[row.ID()] = b
				}
			}
			if !row.Blocked() || verdict.Status(row) != lag.Blocked {
				continue
			}
			b, generation, backlog := e.blockers[row.ID()], row.Generation(), row.Backlog().Or(lag.Backlog{})
			if b.start != backlog.Oldest || b.generation != generation {
				b = blocker{generation: generation, start: backlog.Oldest}
			}
			if b.wait--; b.wait <= 0 && !b.transaction.IsKnown() {
				unnamed[row.ID()], b.wait, b.tries = b.start, min(1<<min(2*b.tries, 8), longestBlockerWait), b.tries+1
			}
			blockers[row.ID()], blocked = b, append(blocked, row)
		}
	}
	if len(unnamed) > 0 {
		for p, transaction := range session.Transactions(ctx, unnamed) {
			b := blockers[p]
			b.transaction = lag.Known(transaction)
			blockers[p] = b
		}
	}
	e.blockers = blockers
	for _, row := range blocked {
		if transaction, named := blockers[row.ID()].transaction.Get(); named {
			if row.Group.Transactions == nil {
				row.Group.Transactions = map[lag.Partition]lag.Transaction{}
			}
			row.Group.Transactions[row.ID()] = transaction
		}
	}
}
