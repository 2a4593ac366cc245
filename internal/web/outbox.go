package web

import (
	"io"
	"net/http"
	"slices"
	"sync"
)

// An outbox keeps this many bytes of answers, or else this many answers.
const (
	outboxBytes   = 16 << 20
	outboxAnswers = 3
)

// An outbox bounds the memory of answers that are being sent. When it is full, the reader that has taken nothing for the
// longest is cut off. The zero outbox is ready.
type outbox struct {
	mu      sync.Mutex
	sending []*outgoing // the last to be read from is last
	bytes   int
}

// An outgoing answer is copied out in pieces, so that a write that blocks does not keep it in memory.
type outgoing struct {
	outbox *outbox
	body   []byte // nil once it is dropped
	sent   int
}

func (o *outbox) send(w http.ResponseWriter, a answer) {
	a.writeHeader(w)
	out := o.add(a.body)
	_, _ = io.Copy(w, out) // a client that has left cannot be told
	o.mu.Lock()
	defer o.mu.Unlock()
	o.drop(out)
}

func (o *outbox) add(body []byte) *outgoing {
	o.mu.Lock()
	defer o.mu.Unlock()
	out := &outgoing{outbox: o, body: body}
	o.sending, o.bytes = append(o.sending, out), o.bytes+len(body)
	for o.bytes > outboxBytes && len(o.sending) > outboxAnswers {
		o.drop(o.sending[0])
	}
	return out
}

func (o *outbox) drop(out *outgoing) {
	o.unlist(out)
	o.bytes, out.body = o.bytes-len(out.body), nil
}

func (o *outbox) unlist(out *outgoing) {
	o.sending = slices.DeleteFunc(o.sending, func(other *outgoing) bool { return other == out })
}

func (out *outgoing) Read(into []byte) (int, error) {
	o := out.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	if out.sent >= len(out.body) {
		return 0, io.EOF
	}
	o.unlist(out)
	n := copy(into, out.body[out.sent:])
	o.sending, out.sent = append(o.sending, out), out.sent+n
	return n, nil
}
