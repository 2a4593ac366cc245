package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// An excerpt is what peek shows of one partition.
type excerpt struct {
	suspect
	kafka.Reading
	rows []recordRow
}

// A recordRow is a record as text, which is all that is kept of it.
type recordRow struct {
	offset                          int64
	time, key, size, headers, value cell
}

func (p peekOptions) read(ctx context.Context, c *cluster, s suspect, from int64) (e excerpt, fault lag.Maybe[lag.Fault]) {
	e.suspect = s
	e.Reading, fault = c.client.Records(ctx, c.timeout, lag.Partition{Topic: s.topic, Index: int32(s.id().index)}, from, func(r kafka.Record) bool {
		row := recordRow{offset: r.Offset, time: none, key: p.bytesCell(r.Key, quoted), size: cell{text: strconv.Itoa(len(r.Value))}, headers: p.headersCell(r.Headers)}
		if at, known := r.Time.Get(); known {
			row.time = cell{text: at.UTC().Format("2006-01-02T15:04:05.000Z")}
		}
		if r.Value == nil {
			row.size = none
		}
		if p.value { // it comes last, so it needs no quotes, which would make JSON hard to read
			row.value = p.bytesCell(r.Value, func(text string) string { return strings.ReplaceAll(text, `\`, `\\`) })
		}
		e.rows = append(e.rows, row)
		return len(e.rows) < p.records
	})
	return e, fault
}

func (p peekOptions) bytesCell(data []byte, escape func(string) string) cell {
	switch {
	case data == nil:
		return cell{"(null)", faint}
	case len(data) == 0:
		return cell{"(empty)", faint}
	case len(data) > p.bytes:
		return cell{text: fmt.Sprintf("%s... (cut at %d of %d bytes)", escape(string(data[:p.bytes])), p.bytes, len(data))}
	default:
		return cell{text: escape(string(data))}
	}
}

// headersCell stops once the headers so far have filled --bytes.
func (p peekOptions) headersCell(headers []kafka.Header) cell {
	if len(headers) == 0 {
		return none
	}
	var shown []string
	for i, used := 0, 0; i < len(headers); i++ {
		if used >= p.bytes {
			shown = append(shown, "... ("+counted(len(headers)-i, "more header")+")")
			break
		}
		shown = append(shown, p.bytesCell(headers[i].Key, quoted).text+"="+p.bytesCell(headers[i].Value, quoted).text)
		used += len(headers[i].Key) + len(headers[i].Value) + len("=,")
	}
	return cell{text: strings.Join(shown, ",")}
}

func (e excerpt) text(o output, p peekOptions) string {
	facts := []string{"no commit", counted(*e.Lag, "record") + " unread"}
	if e.Offset != nil {
		facts[0] = fmt.Sprintf("commit %d", *e.Offset)
	}
	if e.moves {
		facts[0] += " and moving"
	}
	if e.TimeLag != nil && *e.Lag > 0 {
		facts = append(facts, "time lag "+brief(e.TimeLag.Duration()))
	}
	if e.Owner != nil {
		facts = append(facts, "owner "+ownerText(*e.Owner))
	}
	text := o.paint(bold, fmt.Sprintf("%s partition %d", quoted(e.topic), e.id().index)) + o.paint(plain, ": "+strings.Join(facts, ", ")) + "\n"
	if len(e.rows) > 0 {
		text += table(o, e.rows, []column[recordRow]{
			{heading: "OFFSET", number: true, cell: func(r recordRow) cell { return countCell(&r.offset, none) }},
			{heading: "TIME", cell: func(r recordRow) cell { return r.time }},
			{heading: "KEY", cell: func(r recordRow) cell { return r.key }},
			{heading: "SIZE", number: true, cell: func(r recordRow) cell { return r.size }},
			{heading: "HEADERS", cell: func(r recordRow) cell { return r.headers }},
			{heading: "VALUE", hidden: !p.value, cell: func(r recordRow) cell { return r.value }},
		}...)
	}
	note := func(applies bool, sentence string) {
		if applies {
			text += o.sentence(faint, "", sentence)
		}
	}
	note(len(e.rows) == 0 && !e.Blocked, "There is no record for a consumer to read.")
	note(e.Skipped, "Transaction markers and aborted records are left out. A consumer that is not read_committed does get aborted records.")
	note(e.Blocked, fmt.Sprintf("From offset %d on, the log is held back by a producer's open transaction.", e.Next))
	note(len(e.rows) == p.records && e.Next < *e.End, fmt.Sprintf("The log goes on to %d. --records shows more: a Java consumer takes up to 500 in one poll.", *e.End))
	return text
}
