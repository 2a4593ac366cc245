// Package lag holds the receiver's vocabulary and its offset arithmetic. It does no I/O and reads no clock.
//
// What Kafka answered comes in as [Group], [Topic] and [Offsets] values. A [Roster] decides which groups and
// partitions there are and measures them against their [Logs]. The result is a [Report].
package lag
