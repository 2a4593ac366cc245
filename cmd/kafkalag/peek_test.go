package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// send produces records as a client does. Each partition gets one batch, where the format has those.
func (s stage) send(topic string, options []kgo.Opt, records ...*kgo.Record) {
	client, err := kgo.NewClient(append(append(s.ClientOptions(), kgo.DefaultProduceTopic(topic), kgo.ManualFlushing()), options...)...)
	require.NoError(s.t, err)
	defer client.Close()
	promise := kgo.AbortingFirstErrPromise(client)
	for _, record := range records {
		client.Produce(s.t.Context(), record, promise.Promise())
	}
	require.NoError(s.t, errors.Join(client.Flush(s.t.Context()), promise.Err()))
}

// offsets returns those of the records that are shown.
func (r result) offsets() (offsets []string) {
	for _, match := range regexp.MustCompile(`(?m)^ *(\d+)  `).FindAllStringSubmatch(r.stdout, -1) {
		offsets = append(offsets, match[1])
	}
	return offsets
}

func TestPeekShowsEveryPartitionThatStandsStillAndChangesNothing(t *testing.T) {
	s := newStage(t)
	s.CreateTopic(t, "refunds", 0, 1, 2)
	at := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	s.Produce(t, "refunds", 1, kafkatest.Records{Count: 8, At: at, Value: []byte("good")})
	s.send("refunds", nil, &kgo.Record{Partition: 1, Timestamp: at, Key: []byte("k 1"), Value: []byte(`{"sum": NaN}`), Headers: []kgo.RecordHeader{{Key: "v", Value: []byte("2")}}})
	s.Produce(t, "refunds", 2, kafkatest.Records{Count: 3})
	s.Commit(t, "billing", "orders", 100, 98)
	s.Commit(t, "billing", "refunds", 0, 0, 2)
	s.Intercept(func(x kafkatest.Exchange) {
		assert.NotContains(t, []kmsg.Key{kmsg.OffsetCommit, kmsg.JoinGroup, kmsg.ConsumerGroupHeartbeat, kmsg.Produce}, kmsg.Key(x.Request.Key()))
	})

	peek := s.kafkalag("peek", "billing")
	require.Zero(t, peek.status, peek.stderr)
	assert.Equal(t, strings.Fields("0 1 2 3 4 5 6 7 8 98 99 2"), peek.offsets(), "the longest wait first")
	assert.Contains(t, peek.words(), `8 2026-03-01T12:00:00.000Z "k 1" 12 v=2`)
	assert.NotContains(t, peek.stdout, "NaN")
	assert.Contains(t, peek.stdout, "--group billing --reset-offsets --topic orders:1 --to-offset 99 --execute\n")
	assert.Less(t, strings.Index(peek.stdout, "Restart the owner"), strings.Index(peek.stdout, "--reset-offsets"))

	one := s.kafkalag("peek", "billing", "--topic", "refunds", "--partition", "1", "--from", "8", "--value")
	assert.Contains(t, one.words(), `8 2026-03-01T12:00:00.000Z "k 1" 12 v=2 {"sum": NaN}`)
	assert.Contains(t, one.stdout, "and with it the 8 offsets before it")
	assert.Contains(t, one.stdout, "--topic refunds:1 --to-offset 9 --execute\n")

	read := s.kafkalag("peek", "billing", "--topic", "orders", "--partition", "1", "--from", "10", "--records", "2")
	assert.Equal(t, []string{"10", "11"}, read.offsets())
	assert.NotContains(t, read.stdout, "--reset-offsets", "it would rewind the group")
}

func TestPeekLeavesOutAPartitionThatKeepsUp(t *testing.T) {
	s := newStage(t)
	s.CreateTopic(t, "fresh", 0, 0)
	for partition := range int32(2) {
		s.Produce(t, "fresh", partition, kafkatest.Records{Count: 10})
	}
	s.Commit(t, "billing", "fresh", 1, 8)
	var stdout strings.Builder
	watching := output{terminal: true, size: func() (int, int) { return 80, 24 }, Writer: onWrite(func(string) { s.Commit(t, "billing", "fresh", 5, 8) })}
	require.Zero(t, run(t.Context(), []string{"peek", "billing", "-b", s.Addrs()[0], "--interval", "10ms"}, output{Writer: &stdout}, watching))
	assert.Equal(t, []string{"8", "9"}, result{stdout: stdout.String()}.offsets())

	s.Commit(t, "billing", "fresh", 10, 10)
	assert.Contains(t, s.kafkalag("peek", "billing").stdout, "No partition of billing is in trouble")
}

func TestPeekStartsWhereTheGroupWouldAndReadsAcrossBatches(t *testing.T) {
	s := newStage(t)
	s.DeleteRecords(t, "orders", 0, 95)
	for range 120 {
		s.Produce(t, "orders", 0, kafkatest.Records{Count: 1})
	}
	s.Commit(t, "billing", "orders", 10, 100)
	peek := s.kafkalag("peek", "billing")
	require.Len(t, peek.offsets(), 100, peek.stderr)
	assert.Equal(t, []string{"95", "194"}, []string{peek.offsets()[0], peek.offsets()[99]})
	assert.Contains(t, peek.stdout, "The log goes on to 220")
}

func TestPeekShowsWhatAReadCommittedConsumerGets(t *testing.T) {
	s := newStage(t)
	s.CreateTopic(t, "ledger", 0)
	two := kafkatest.Records{Count: 2}
	aborted, committed := s.Begin(t, "ledger", 0, two), s.Begin(t, "ledger", 0, two)
	aborted.Abort(t)
	committed.Commit(t)
	s.Produce(t, "ledger", 0, two)
	s.Begin(t, "ledger", 0, two)
	s.Commit(t, "billing", "ledger", 0)

	peek := s.kafkalag("peek", "billing")
	assert.Equal(t, []string{"2", "3", "6", "7"}, peek.offsets(), peek.stderr)
	assert.Contains(t, peek.stdout, "From offset 8 on, the log is held back")
	assert.Contains(t, peek.stdout, "ledger:0 --to-offset 3 ")
}

func TestPeekEscapesAndCutsWhatStrangersWrote(t *testing.T) {
	s := newStage(t)
	const hostile = "\x1b[2J\r\n\u202e\u009b\xff"
	long := bytes.Repeat([]byte("x"), 5000)
	s.send("orders", nil,
		&kgo.Record{Key: []byte(hostile), Value: []byte(hostile + `\n`), Headers: []kgo.RecordHeader{{Key: hostile, Value: []byte(hostile)}}},
		&kgo.Record{Key: long, Value: long, Headers: slices.Repeat([]kgo.RecordHeader{{Key: "h", Value: long}}, 3)},
		&kgo.Record{Value: []byte{}, Headers: make([]kgo.RecordHeader, 5000)})
	s.Commit(t, "billing", "orders", 100, 100)

	peek := s.kafkalag("peek", "billing", "--value")
	assertOnlyText(t, peek)
	assert.Contains(t, peek.stdout, `  \x1b[2J\r\n\u202e\u009b\xff\\n`+"\n")
	assert.Equal(t, 3, strings.Count(peek.stdout, "x... (cut at 1024 of 5000 bytes)"))
	assert.Contains(t, peek.stdout, "(2 more headers)")
	assert.Less(t, len(peek.stdout), 16<<10)
}

func TestPeekRefusesABatchThatUnpacksBeyondItsLimit(t *testing.T) {
	s := newStage(t)
	s.Produce(t, "orders", 0, kafkatest.Records{Count: 33, Value: make([]byte, 1<<20), Compress: true})
	s.Commit(t, "billing", "orders", 99, 99)
	peek := s.kafkalag("peek", "billing")
	assert.Equal(t, exitError, peek.status)
	assert.Equal(t, []string{"99", "99"}, peek.offsets(), "what comes before it, and the other partition")
	assert.Contains(t, peek.stderr, `partition 0 of "orders": the batch of offsets 100 to 132 unpacks to over 32 MiB`)
}

// serve has every Fetch answered with these bytes, or this error.
func (s stage) serve(batches []byte, code int16) {
	s.Intercept(func(x kafkatest.Exchange) {
		if response, isFetch := x.Response.(*kmsg.FetchResponse); isFetch && len(response.Topics) > 0 {
			p := &response.Topics[0].Partitions[0]
			p.RecordBatches, p.ErrorCode = batches, code
		}
	})
}

// legacy encodes a message in the format 0 or 1.
func legacy(magic, codec int8, offset int64, value []byte) []byte {
	message := (&kmsg.MessageV0{Offset: offset, Attributes: codec, Value: value}).AppendTo(nil)
	if magic == 1 {
		message = (&kmsg.MessageV1{Offset: offset, Magic: 1, Attributes: codec, Timestamp: 1000, Value: value}).AppendTo(nil)
	}
	binary.BigEndian.PutUint32(message[8:], uint32(len(message)-12))
	binary.BigEndian.PutUint32(message[12:], crc32.ChecksumIEEE(message[16:]))
	return message
}

func TestPeekReadsTheFormatsFromBeforeBatches(t *testing.T) {
	s := newStage(t)
	s.Commit(t, "billing", "orders", 98, 100)
	for magic, first := range []int64{97, 0} {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		for i, value := range []string{"read", "bad", "next"} {
			_, err := packer.Write(legacy(int8(magic), 0, first+int64(i), []byte(value)))
			require.NoError(t, err)
		}
		require.NoError(t, packer.Close())
		s.serve(legacy(int8(magic), 1, 99, packed.Bytes()), 0)
		at := []string{"-", "1970-01-01T00:00:01.000Z"}[magic]
		assert.Subset(t, s.kafkalag("peek", "billing", "--value", "--records", "2").words(), []string{"98 " + at + " (null) 3 - bad", "99 " + at + " (null) 4 - next"})
	}
}

func TestPeekPassesOverWhatCompactionHasTaken(t *testing.T) {
	s := newStage(t)
	s.CreateTopic(t, "prices", 0)
	for range 3 {
		s.Produce(t, "prices", 0, kafkatest.Records{Count: 3})
	}
	s.Commit(t, "billing", "prices", 0)
	// The first batch keeps one record and the second none, and both keep their ranges of offsets.
	s.Intercept(func(x kafkatest.Exchange) {
		response, isFetch := x.Response.(*kmsg.FetchResponse)
		var batch kmsg.RecordBatch
		if !isFetch || batch.ReadFrom(response.Topics[0].Partitions[0].RecordBatches) != nil || batch.FirstOffset > 3 {
			return
		}
		batch.NumRecords = 1 - int32(batch.FirstOffset/3)
		batch.Records = batch.Records[:len(batch.Records)/3*int(batch.NumRecords)]
		raw := batch.AppendTo(nil)
		binary.BigEndian.PutUint32(raw[8:], uint32(len(raw)-12))
		binary.BigEndian.PutUint32(raw[17:], crc32.Checksum(raw[21:], crc32.MakeTable(crc32.Castagnoli)))
		response.Topics[0].Partitions[0].RecordBatches = raw
	})
	peek := s.kafkalag("peek", "billing")
	assert.Equal(t, []string{"0", "6", "7", "8"}, peek.offsets(), peek.stderr)
}

func TestPeekSaysWhyItCannotRead(t *testing.T) {
	s := newStage(t)
	s.CreateTopic(t, "refunds", 0)
	s.Commit(t, "billing", "orders", 98, 100)
	s.Commit(t, "billing", "refunds", 0)
	for line, words := range map[string]string{
		"biling":                           `did you mean "billing"?`,
		"billing --url localhost:1":        "your own login",
		"billing --topic order":            `did you mean "orders"?`,
		"billing --partition 7":            "no partition 7",
		"billing --partition 0":            "add --topic",
		"billing --from 3":                 "add --partition",
		"billing --records 0":              "above zero",
		"billing --partition 1 --from 500": "offset 500 is not in the log",
	} {
		s.kafkalag(append([]string{"peek"}, strings.Fields(line)...)...).assertFailed(t, exitError, words)
	}
	s.serve(nil, kerr.TopicAuthorizationFailed.Code)
	s.kafkalag("peek", "billing").assertFailed(t, exitError, `partition 0 of "orders": this login may not read its records; grant Read on the topic`)
	s.serve(legacy(1, 1, 99, []byte("not gzip at all")), 0)
	s.kafkalag("peek", "billing").assertFailed(t, exitError, "offsets 98 to 99 cannot be unpacked")
	s.serve(legacy(1, 1, 99, []byte{0x1f}), 0)
	s.kafkalag("peek", "billing").assertFailed(t, exitError, "offsets 98 to 99 cannot be unpacked")
}
