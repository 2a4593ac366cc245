package kafka

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Where the fields of a record batch's header start.
const (
	lengthAt     = 8
	lengthEnd    = 12
	magicAt      = 16
	checksumAt   = 17
	attributesAt = 21 // the checksum covers all from here on
	lastDeltaAt  = 23
	producerAt   = 43
	countAt      = 57
	headerSize   = 61

	transactionalFlag = 1 << 4
	controlFlag       = 1 << 5
)

// hugeBatch is the size above which a batch is not worth downloading for its checksum.
const hugeBatch = 16 << 20

var (
	errCorruptBatch = errors.New("a record batch is corrupt, so transaction markers may count as lag")
	errHugeBatch    = errors.New("stopped reading at a huge record batch")
	castagnoli      = crc32.MakeTable(crc32.Castagnoli)
)

type abortedTransaction struct{ producer, first int64 }

// readBatches consumes size bytes of batches. Unless all are wanted, it returns at most two: the run of those from the
// offset on that no consumer is given, and the first that one would be. It sets transactional if a batch that it read is.
func readBatches(w *wire, size int, f lag.Fetch, aborted []abortedTransaction, transactional *bool) (batches []lag.Batch, err error) {
	defer func() { w.skip(size) }()
	slices.SortFunc(aborted, func(a, b abortedTransaction) int { return cmp.Compare(a.first, b.first) })
	aborting := map[int64]bool{}

	for size > magicAt && w.err == nil {
		start := w.peek(magicAt + 1)
		length, magic := lengthEnd+int(int32(binary.BigEndian.Uint32(start[lengthAt:]))), start[magicAt]
		switch {
		case magic > 2 || length <= magicAt || magic == 2 && length < headerSize:
			return nil, errCorruptBatch
		case length > size: // the broker cut it off at the limit
			return batches, nil
		case magic < 2: // from before there were transactions
			return append(batches, lag.Batch{First: f.From, Last: max(f.From, int64(binary.BigEndian.Uint64(start))), Deliverable: true}), nil
		}
		size -= length
		h, intact := readBatch(w, length)
		if !intact {
			return nil, errCorruptBatch
		}

		*transactional = *transactional || h.transactional
		for ; len(aborted) > 0 && aborted[0].first <= h.last; aborted = aborted[1:] {
			aborting[aborted[0].producer] = true
		}
		if h.control { // a marker ends its producer's transaction
			delete(aborting, h.producer)
		}
		batch := lag.Batch{First: h.first, Last: h.last, Deliverable: h.count > 0 && !h.control && (!h.transactional || !aborting[h.producer])}
		switch {
		case batch.Last < f.From:
		case batch.Deliverable && !f.All:
			return append(batches, batch), nil
		case len(batches) == 0 || f.All:
			batches = append(batches, batch)
		default:
			batches[0].Last = max(batches[0].Last, batch.Last)
		}
	}
	return batches, nil
}

type batchHeader struct {
	first, last, producer  int64
	count                  int32
	transactional, control bool
}

func readBatch(w *wire, length int) (h batchHeader, intact bool) {
	raw := w.take(headerSize)
	attributes := binary.BigEndian.Uint16(raw[attributesAt:])
	h = batchHeader{
		first:         int64(binary.BigEndian.Uint64(raw)),
		producer:      int64(binary.BigEndian.Uint64(raw[producerAt:])),
		count:         int32(binary.BigEndian.Uint32(raw[countAt:])),
		transactional: attributes&transactionalFlag != 0,
		control:       attributes&controlFlag != 0,
	}
	h.last = h.first + int64(int32(binary.BigEndian.Uint32(raw[lastDeltaAt:])))
	plausible := h.first >= 0 && h.last >= h.first
	if length > hugeBatch {
		w.stop(errHugeBatch)
		return h, plausible
	}

	want, sum := binary.BigEndian.Uint32(raw[checksumAt:]), crc32.Checksum(raw[attributesAt:], castagnoli)
	for left := length - headerSize; left > 0 && w.err == nil; left -= wireBuffer {
		sum = crc32.Update(sum, castagnoli, w.take(min(left, wireBuffer)))
	}
	return h, plausible && sum == want
}
