package lag

import "time"

// LookupsAtOnce is how many requests for lookups a leader can be sent side by side.
const LookupsAtOnce = 3

// A LookupRequest has one lookup for each of its partitions.
type LookupRequest struct {
	Partitions []Partition
	Lookups    []Lookup
}

// Add appends a lookup in a partition that the request does not yet name.
func (r *LookupRequest) Add(p Partition, lookup Lookup) {
	r.Partitions, r.Lookups = append(r.Partitions, p), append(r.Lookups, lookup)
}

// A LookupResponse answers a request's lookups in their order.
type LookupResponse struct {
	Results         []LookupResult
	Took, RoundTrip time.Duration // the second is the part that is not the broker's work
}

// A LookupResult with neither a hit nor an error is the broker's "none".
type LookupResult struct {
	Hit  Maybe[Hit]
	Err  error
	Busy bool // the error may be that the broker cannot keep up
}

// A Fetch asks for up to Limit bytes of one partition.
type Fetch struct {
	Partition
	From  int64
	Limit int32
	All   bool // of its batches are wanted, and not only those up to the first record
}

// A FetchResult is what a Fetch gave for one partition.
type FetchResult struct {
	FetchedBatches
	Unavailable bool // the broker will not serve this offset, which is no fault
	Err         error
}
