// Package fleet runs real clients on real Kafka, first healthy and then broken, and checks which of them the built
// collector pages for, and what it blames. It is all test code: see docs/measurements.md.
package fleet
