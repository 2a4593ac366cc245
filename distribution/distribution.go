// Package distribution is the receiver as otelcol-kafkalag builds it in. Importing it tunes the garbage collector of the
// whole process, so a collector that does other work too should import the module's root instead.
package distribution

import (
	"os"
	"runtime/debug"

	"go.opentelemetry.io/collector/receiver"

	"github.com/kafkalagreceiver/kafkalagreceiver"
)

// gcPercent is how far the heap may grow between collections. Nearly all of it is history that lasts, and the process is
// idle between scrapes, so Go's 100 would double its memory to save CPU that nothing needs.
const gcPercent = 25

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}

// NewFactory returns the factory of the kafka_lag receiver.
func NewFactory() receiver.Factory { return kafkalagreceiver.NewFactory() }
