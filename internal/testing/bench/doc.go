// Package bench measures the built collector on real Kafka: what a scrape costs beside other ways to ask, how accurate
// its time lag is, and what it does to a producer. `make bench` runs it, on Linux. Times are printed and never asserted.
package bench
