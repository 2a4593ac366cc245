//go:build otelcol

// This file is part of otelcol-kafkalag's main package, of which ocb writes the rest. No other collector gets it.
package main

import (
	"os"
	"runtime/debug"
)

// Nearly all of this program's heap is history that lasts, so Go's 100 would double it to save little CPU.
const gcPercent = 20

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}
