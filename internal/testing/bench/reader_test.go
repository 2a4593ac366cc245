package bench

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A reader is the built distribution with direct.yaml, and what a Prometheus server does for it.
type reader struct {
	*process
	url string
}

func (s *stage) freeAddr() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s, err)
	defer listener.Close()
	return listener.Addr().String()
}

func (s *stage) startReader(b build, args ...string) *reader {
	addr := s.freeAddr()
	return &reader{s.startBuilt(b, "direct.yaml", []string{"METRICS_ENDPOINT=" + addr}, args...), "http://" + addr + "/metrics"}
}

// await returns the traffic of the next scrape, and its page.
func (r *reader) await() (traffic tally, decode func() output) {
	var page []byte
	kafkatest.Await(r, func(ctx context.Context) (err error) {
		if !r.link.scraped(time.Second) {
			return errors.New("no scrape has ended")
		}
		page, err = getGzipped(ctx, r.url)
		return err
	})
	return r.link.take(), func() output { return r.parse(page) }
}

// readEachInterval reads the page until the function that it returns is called.
func (r *reader) readEachInterval() func() []output {
	ctx, stop := context.WithCancel(r.Context())
	done := make(chan [][]byte, 1)
	go func() {
		var pages [][]byte
		for tick := time.Tick(interval); ; {
			select {
			case <-tick:
				if page, err := getGzipped(r.Context(), r.url); err == nil {
					pages = append(pages, page)
				}
			case <-ctx.Done():
				done <- pages
				return
			}
		}
	}()
	return func() (outputs []output) {
		stop()
		for _, page := range <-done {
			outputs = append(outputs, r.parse(page))
		}
		require.GreaterOrEqual(r, len(outputs), *warmScrapes-1)
		return outputs
	}
}

func getGzipped(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "gzip")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return io.ReadAll(response.Body)
}

// parse files the series that the measurements look at under their OTLP names.
func (r *reader) parse(page []byte) output {
	otlpNames := map[string]string{
		"kafka_consumer_group_lag": lagMetric, "kafka_lag_scrape_errors": errorsMetric,
		"kafka_lag_scrape_unsettled": unsettledMetric, "kafka_lag_scrape_duration_seconds": durationMetric,
		"kafka_consumer_group_commit_period_seconds": periodMetric,
	}
	text, err := gzip.NewReader(bytes.NewReader(page))
	require.NoError(r, err)
	out, lines := output{map[string]int{}, map[string]float64{}}, bufio.NewScanner(text)
	for lines.Scan() {
		if line := lines.Text(); line[0] != '#' {
			value, err := strconv.ParseFloat(line[strings.LastIndexByte(line, ' ')+1:], 64)
			require.NoError(r, err)
			name := otlpNames[line[:strings.IndexByte(line, '{')]]
			out.points[name]++
			out.sums[name] += value
		}
	}
	require.NoError(r, lines.Err())
	return out
}
