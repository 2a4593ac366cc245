// Package lag holds the receiver's vocabulary and its offset arithmetic. It does no I/O and reads no clock.
//
// What Kafka answered comes in as [Group], [Topic] and [Offsets] values. A commit is measured against its [Log].
// What a scrape found goes out as a [Report].
package lag
