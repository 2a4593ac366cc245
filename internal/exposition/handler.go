// Package exposition serves the last report as Prometheus text. The first reader of a report has it rendered and
// gzipped, and all readers share those bytes.
package exposition

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/series"
)

const (
	// staleAfter is the age, in intervals, beyond which a report is not served.
	staleAfter = 3
	// keptPages bounds what slow readers hold. One that is still on an older page is cut off.
	keptPages = 4
)

// A Handler answers from the scrape that it was last given.
type Handler struct {
	families []family
	interval time.Duration
	clock    lag.Clock
	latest   atomic.Pointer[published]

	// working is held to render or unzip, and never to send. So all readers together take at most one core.
	working sync.Mutex
	pages   []*page // the newest, and those that are still being read, oldest first
}

type published struct {
	series.Scrape
	at   time.Duration
	page *page // nil until it is asked for
}

type page struct {
	gzipped atomic.Pointer[[]byte] // nil once it is no longer kept
	readers atomic.Int32
	size    int
	length  int // of the text
}

// NewHandler returns a handler for scrapes that come once per interval.
func NewHandler(metrics []*series.Metric, interval time.Duration, clock lag.Clock) (*Handler, error) {
	h := &Handler{interval: interval, clock: clock}
	for _, m := range metrics {
		f, err := familyOf(m)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.Name, err)
		}
		h.families = append(h.families, f)
	}
	return h, nil
}

// Publish replaces the scrape, whose report must never change again. It waits for nothing.
func (h *Handler) Publish(scrape series.Scrape) {
	h.latest.Store(&published{Scrape: scrape, at: h.clock().Monotonic})
}

// current returns the page, with one more reader.
func (h *Handler) current() (*page, error) {
	h.working.Lock()
	defer h.working.Unlock()
	latest := h.latest.Load()
	if latest == nil {
		return nil, errors.New("the first scrape of Kafka has not ended yet")
	}
	if age := h.clock().Monotonic - latest.at; age > staleAfter*h.interval {
		return nil, fmt.Errorf("the last scrape of Kafka ended %s ago, so its figures are not served", age.Round(time.Second))
	}
	if latest.page == nil {
		expected := h.dropPages()
		gzipped, length := render(h.families, &latest.Scrape, expected)
		latest.page = &page{size: len(gzipped), length: length}
		latest.page.gzipped.Store(&gzipped)
		h.pages = append(h.pages, latest.page)
	}
	latest.page.readers.Add(1)
	return latest.page, nil
}

// dropPages makes room for a page, and returns the size of the last.
func (h *Handler) dropPages() (size int) {
	if len(h.pages) > 0 {
		size = h.pages[len(h.pages)-1].size
	}
	if h.pages = slices.DeleteFunc(h.pages, func(p *page) bool { return p.readers.Load() == 0 }); len(h.pages) == keptPages {
		h.pages[0].gzipped.Store(nil)
		h.pages = slices.Delete(h.pages, 0, 1)
	}
	return size
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	p, err := h.current()
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer p.readers.Add(-1)
	body, length := io.Reader(io.NewSectionReader(p, 0, int64(p.size))), p.size
	if acceptsGzip(r) {
		header.Set("Content-Encoding", "gzip")
	} else {
		unzipper, err := gzip.NewReader(body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		body, length = lockedReader{unzipper, &h.working}, p.length
	}
	header.Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	header.Set("Vary", "Accept-Encoding")
	header.Set("Content-Length", strconv.Itoa(length)) // by which a reader that is cut off knows it
	_, _ = io.Copy(w, body)
}

func acceptsGzip(r *http.Request) bool {
	for coding := range strings.SplitSeq(strings.ToLower(strings.Join(r.Header.Values("Accept-Encoding"), ",")), ",") {
		if name, weight, _ := strings.Cut(strings.ReplaceAll(coding, " ", ""), ";q="); name == "gzip" {
			q, err := strconv.ParseFloat(weight, 64)
			return err != nil || q > 0
		}
	}
	return false
}

// ReadAt copies, so that a reader that stalls does not keep the page in memory.
func (p *page) ReadAt(into []byte, offset int64) (int, error) {
	gzipped := p.gzipped.Load()
	if gzipped == nil {
		return 0, errors.New("the page is no longer kept")
	}
	return copy(into, (*gzipped)[offset:]), nil
}

type lockedReader struct {
	reader io.Reader
	lock   *sync.Mutex
}

func (l lockedReader) Read(into []byte) (int, error) {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.reader.Read(into)
}
