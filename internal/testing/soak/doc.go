// Package soak runs the receiver against three real brokers that keep failing, and checks what it emits against a
// ledger of what the test's own clients produced and committed. It is all test code: see docs/measurements.md.
package soak
