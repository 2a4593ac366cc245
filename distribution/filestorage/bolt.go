package filestorage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
)

// This reads the files that contrib's extension wrote, with every offset checked, which bbolt does not do.

type boltPage struct {
	ID           uint64
	Flags, Count uint16
	Overflow     uint32
}

// A boltMeta is each of a file's first two pages. The one with the later transaction is in force.
type boltMeta struct {
	Page                                         boltPage
	Magic, Version, PageSize, Flags              uint32
	Root, Sequence, Freelist, Pages, Transaction uint64
	Checksum                                     uint64
}

// A page's elements follow its header. Each counts the Position of its key from its own place.
type (
	boltBranch struct {
		Position, KeySize uint32
		Child             uint64
	}
	boltLeaf struct{ Flags, Position, KeySize, ValueSize uint32 }
)

const (
	boltMagic       = 0xed0cdaed
	boltBranchFlag  = 1
	boltLeafFlag    = 2
	boltHeaderSize  = 16 // of a page, and of a bucket
	boltElementSize = 16
)

var errBoltPages = errors.New("its pages do not fit together")

func readAt[T boltPage | boltMeta | boltBranch | boltLeaf | uint64](content []byte, offset uint64) (value T, fits bool) {
	_, err := binary.Decode(content[min(offset, uint64(len(content))):], binary.NativeEndian, &value)
	return value, err == nil
}

func isBolt(content []byte) bool {
	meta, _ := readAt[boltMeta](content, 0)
	return meta.Magic == boltMagic
}

func metaAt(content []byte, offset uint64) (meta boltMeta, valid bool) {
	if meta, valid = readAt[boltMeta](content, offset); !valid {
		return meta, false
	}
	sum := fnv.New64a()
	sum.Write(content[offset:][boltHeaderSize : binary.Size(meta)-binary.Size(meta.Checksum)])
	return meta, sum.Sum64() == meta.Checksum
}

func decodeBolt(content []byte) (values, error) {
	meta, valid := metaAt(content, 0)
	if second, secondValid := metaAt(content, uint64(meta.PageSize)); secondValid && (!valid || second.Transaction > meta.Transaction) {
		meta, valid = second, true
	}
	tree := boltTree{content: content, pageSize: uint64(meta.PageSize), seen: map[uint64]bool{}}
	buckets, stored := values{}, values{}
	if !valid || !tree.collectPage(meta.Root, buckets) || !tree.collectBucket(buckets["default"], stored) {
		return nil, errBoltPages
	}
	// bbolt has no checksum of a value, but each that the receiver zipped has its own.
	for key, value := range stored {
		if bytes.HasPrefix(value, gzipMagic) {
			if err := unzip(io.Discard, value); err != nil {
				return nil, fmt.Errorf("%q: %w", key, err)
			}
		}
	}
	return stored, nil
}

// A boltTree's methods add the keys and values under a page, and report whether all of them lay within the file.
type boltTree struct {
	content  []byte
	pageSize uint64
	seen     map[uint64]bool
}

func (t boltTree) collectBucket(bucket []byte, into values) bool {
	root, fits := readAt[uint64](bucket, 0)
	if root == 0 { // a small bucket has its one page after its header
		return fits && t.collect(bucket, boltHeaderSize, into)
	}
	return t.collectPage(root, into)
}

func (t boltTree) collectPage(id uint64, into values) bool {
	if page, fits := readAt[boltPage](t.content, id*t.pageSize); !fits || page.ID != id || t.seen[id] {
		return false
	}
	t.seen[id] = true
	return t.collect(t.content, id*t.pageSize, into)
}

func (t boltTree) collect(content []byte, offset uint64, into values) bool {
	page, fits := readAt[boltPage](content, offset)
	if !fits || page.Flags != boltBranchFlag && page.Flags != boltLeafFlag {
		return false
	}
	for i := range uint64(page.Count) {
		element := offset + boltHeaderSize + i*boltElementSize
		if page.Flags == boltBranchFlag {
			if branch, fits := readAt[boltBranch](content, element); !fits || !t.collectPage(branch.Child, into) {
				return false
			}
			continue
		}
		leaf, fits := readAt[boltLeaf](content, element)
		key := element + uint64(leaf.Position)
		value := key + uint64(leaf.KeySize)
		end := value + uint64(leaf.ValueSize)
		if !fits || end > uint64(len(content)) || leaf.KeySize == 0 || leaf.KeySize > uint32(t.pageSize) {
			return false
		}
		into[string(content[key:value])] = content[value:end]
	}
	return true
}
