package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/replay"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/replay/prometheus"
)

// A past is a recording, and where it comes from.
type past struct {
	recording replay.Recording
	share     func(at time.Time) float64 // of it that has been played, or nil if its length is unknown
	explain   func(error) error          // names the source, and what to do
	close     func()
}

func fileHistory(path string, stdin io.Reader) (past, error) {
	explain := func(err error) error { return fmt.Errorf("%s: %w", path, err) }
	if path == "-" {
		path = "standard input"
		return past{recording: replay.CSV(stdin), explain: explain, close: func() {}}, nil
	}
	if strings.Contains(path, "://") {
		return past{}, errors.New("a recording is a file: for a server, write --prometheus URL")
	}
	file, err := os.Open(path)
	if err != nil {
		return past{}, err
	}
	h := past{recording: replay.CSV(file), explain: explain, close: func() { file.Close() }}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return past{}, errors.Join(explain(errors.New("it is a folder: name a CSV file")), file.Close())
	} else if err == nil && info.Size() > 0 {
		h.share = func(time.Time) float64 {
			read, _ := file.Seek(0, io.SeekCurrent)
			return float64(read) / float64(info.Size())
		}
	}
	return h, nil
}

const defaultHistory = 30 * 24 * time.Hour

func (r *replayer) prometheusHistory(ctx context.Context) (past, error) {
	o := prometheus.Options{Until: time.Now(), Header: http.Header{}}
	if !r.until.IsZero() && r.until.Before(o.Until) {
		o.Until = r.until.Time
	}
	o.Since = cmp.Or(r.since.Time, o.Until.Add(-defaultHistory))
	base, ok := webAddress(r.prometheus)
	if !ok {
		return past{}, errors.New("--prometheus is not an address: write one such as http://localhost:9090, with a password in it percent-encoded")
	}
	// It may have been copied from a browser, or from a query.
	base.Path, _, _ = strings.Cut(base.Path, "/api/v1")
	o.Address = base.Scheme + "://" + base.Host + strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(base.Path, "/"), "/graph"), "/query")
	if password, _ := base.User.Password(); base.User != nil {
		o.Header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(base.User.Username()+":"+password)))
	} else if token := strings.TrimSpace(os.Getenv(tokenVariable)); token != "" {
		o.Header.Set("Authorization", "Bearer "+token)
	}
	for _, header := range r.headers {
		name, value, _ := strings.Cut(header, ":")
		if name, value = strings.TrimSpace(name), strings.TrimSpace(value); value == "" || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return past{}, errors.New("--header is not a name and a value: write one such as 'X-Scope-OrgID: payments'") // it may be a secret
		}
		o.Header.Set(name, value)
	}
	for _, text := range r.match {
		match, err := prometheus.ParseMatch(text)
		if err != nil {
			return past{}, fmt.Errorf("--match: %w", err)
		}
		o.Match = append(o.Match, match...)
	}
	return past{
		recording: prometheus.History(ctx, o),
		share:     func(at time.Time) float64 { return at.Sub(o.Since).Seconds() / o.Until.Sub(o.Since).Seconds() },
		explain: func(err error) error {
			return fmt.Errorf("the Prometheus at %s: %w%s", o.Address, err, prometheusAdvice(err, o))
		},
		close: func() {},
	}, nil
}

func prometheusAdvice(err error, o prometheus.Options) string {
	switch {
	case errors.Is(err, prometheus.ErrLogin):
		return ": set " + tokenVariable + ", write https://USER:PASSWORD@HOST, or add --header 'X-Scope-OrgID: TENANT'"
	case !errors.Is(err, prometheus.ErrNoSeries):
		return ""
	case o.Match != nil:
		return " that fit --match, " + spanText(o.Since, o.Until)
	default:
		return ", " + spanText(o.Since, o.Until) + ": it needs each partition's commits and ends, which kafka_lag reports once " +
			"kafka.consumer_group.offset and kafka.partition.current_offset are enabled"
	}
}

// A progressLine is drawn over itself, and only on a terminal.
type progressLine struct {
	output
	share   func(at time.Time) float64
	shownAt time.Time
}

func (p *progressLine) show(at time.Time) {
	if !p.terminal || time.Since(p.shownAt) < 200*time.Millisecond {
		return
	}
	text := "Replaying"
	if !at.IsZero() {
		if text += " " + at.UTC().Format(minutes) + " UTC"; p.share != nil {
			text += fmt.Sprintf(", %.0f%%", 100*p.share(at))
		}
	}
	p.clear()
	p.shownAt = time.Now()
	fmt.Fprint(p.output, text)
}

func (p *progressLine) clear() {
	if !p.shownAt.IsZero() {
		fmt.Fprint(p.output, "\r\x1b[K")
	}
}
