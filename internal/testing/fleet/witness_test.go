package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A witness keeps all that the receiver said in any scrape, and all that reached a pager.
type witness struct {
	t     *testing.T
	began time.Time

	mu      sync.Mutex
	last    scraped
	said    map[string][]lag.Incident // by group, one for each scrape
	cluster []lag.ClusterIncident
	events  map[string]lag.Event // by their times and summaries
	pages   []notification       // those that brought a new alert
	alerts  map[string]bool      // by fingerprint and start
}

type scraped struct {
	ScrapedAt time.Time `json:"scraped_at"`
	Groups    []api.Group
	Incidents []lag.ClusterIncident
}

type notification struct {
	at          time.Duration
	Receiver    string
	GroupLabels map[string]string
	Alerts      []alert
}

type alert struct {
	Status, Fingerprint, StartsAt string
	Labels, Annotations           map[string]string
}

// watch follows the receiver's API until the test ends, and writes each scrape to a file.
func watch(t *testing.T, url string) *witness {
	w := &witness{t: t, began: time.Now(), said: map[string][]lag.Incident{}, events: map[string]lag.Event{}, alerts: map[string]bool{}}
	file, err := os.Create(records + "scrapes.jsonl")
	require.NoError(t, err)
	var watching sync.WaitGroup
	watching.Go(func() {
		for ctx := t.Context(); ctx.Err() == nil; time.Sleep(2 * time.Second) {
			var (
				s      scraped
				recent api.EventsBody
			)
			// It does not answer while it restarts.
			if body := getJSON(ctx, url+api.GroupsPath, &s); body != nil && getJSON(ctx, url+"/api/v1/events", &recent) != nil && w.enter(s, recent.Events) {
				assert.NoError(t, json.NewEncoder(file).Encode(json.RawMessage(body)))
			}
		}
	})
	t.Cleanup(func() { watching.Wait(); assert.NoError(t, file.Close()) })
	return w
}

func getJSON[T any](ctx context.Context, url string, into *T) []byte {
	body, err := kafkatest.Get(ctx, url)
	if err != nil || json.Unmarshal(body, into) != nil {
		return nil
	}
	return body
}

func (w *witness) now() time.Duration { return time.Since(w.began).Round(time.Second) }

// enter reports whether the scrape is a new one.
func (w *witness) enter(s scraped, events []lag.Event) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !s.ScrapedAt.After(w.last.ScrapedAt) {
		return false
	}
	for _, g := range s.Groups {
		if said, is := w.said[g.Name], g.Incident; is != nil {
			if n := len(said) - 1; n < 0 || said[n].Cause != is.Cause || said[n].Severity != is.Severity || said[n].Since != is.Since {
				w.t.Logf("%s: %s is at %d, %s, %s: %s", w.now(), g.Name, is.Severity, is.Kind, is.Cause, is.Summary)
			}
			w.said[g.Name] = append(said, *is)
		}
	}
	if len(s.Incidents) != len(w.last.Incidents) {
		w.t.Logf("%s: the cluster has %v", w.now(), s.Incidents)
	}
	for _, e := range events {
		w.events[fmt.Sprint(e.At, e.Summary)] = e
	}
	w.last, w.cluster = s, append(w.cluster, s.Incidents...)
	return true
}

func (w *witness) status(group string) lag.Status {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.last.Groups[slices.IndexFunc(w.last.Groups, func(g api.Group) bool { return g.Name == group })].Status
}

// ServeHTTP is every pager.
func (w *witness) ServeHTTP(_ http.ResponseWriter, request *http.Request) {
	n := notification{at: w.now()}
	assert.NoError(w.t, json.NewDecoder(request.Body).Decode(&n))
	w.mu.Lock()
	defer w.mu.Unlock()
	n.Alerts = slices.DeleteFunc(n.Alerts, func(a alert) bool { return a.Status != "firing" || w.alerts[a.Fingerprint+a.StartsAt] })
	for _, a := range n.Alerts {
		w.alerts[a.Fingerprint+a.StartsAt] = true
	}
	if n.Receiver != "queue" && len(n.Alerts) > 0 {
		w.t.Logf("%s: %s is told of %d alerts for %v: %v", n.at, n.Receiver, len(n.Alerts), n.GroupLabels, n.Alerts[0].Annotations)
		w.pages = append(w.pages, n)
	}
}

// startAlertmanager runs the shipped routes, with other addresses for their webhooks.
func startAlertmanager(t *testing.T, pagers http.Handler) (addr string) {
	webhooks := httptest.NewServer(pagers)
	t.Cleanup(webhooks.Close)
	routes, err := os.ReadFile(root + "deploy/alertmanager/alertmanager.yaml")
	require.NoError(t, err)
	addr = freeAddr(t)
	start(t, "alertmanager", nil, "prometheus-alertmanager", "--storage.path", t.TempDir(), "--web.listen-address", addr, "--cluster.listen-address=",
		"--config.file", writeFile(t, "%s", strings.ReplaceAll(string(routes), "http://127.0.0.1:5001", webhooks.URL)))
	return addr
}

// startDirect runs the shipped config with teams and the API. The function that it returns kills it, and starts it on the same storage.
func startDirect(t *testing.T, brokers []string, metrics, status string) (restart func()) {
	var patterns []string
	for _, team := range teams {
		patterns = append(patterns, fmt.Sprintf("{name: %s, match: ^%[1]s-}", team))
	}
	return startRestartable(t, []string{"KAFKA_BROKERS=" + strings.Join(brokers, ","), "METRICS_ENDPOINT=" + metrics}, "--config", root+"deploy/collector/direct.yaml",
		"--config", fmt.Sprintf("yaml:{receivers: {kafka_lag: {http: {endpoint: %q}, teams: [%s]}}, service: {telemetry: {metrics: {level: none}}}}", status, strings.Join(patterns, ", ")))
}
