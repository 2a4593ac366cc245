// Package filestorage is contrib's file_storage extension as otelcol-kafkalag builds it in.
//
// Contrib keeps each component's values in a bbolt database, which is mapped into memory and trusts its own pages. A
// damaged one can crash the process, deadlock it, or take all its memory. The receiver has only a few values, so here it
// gets a plain file with a checksum, which is replaced whole. All other components get contrib's.
package filestorage
