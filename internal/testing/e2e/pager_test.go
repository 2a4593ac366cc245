package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A pager is the far end of real Prometheus and Alertmanager, with the shipped rules and routes sped up.
type pager struct {
	*prometheus

	mu    sync.Mutex
	pages []notification // all but the warnings
}

type notification struct {
	Receiver, Status string
	GroupLabels      labels
	Alerts           []alert
}

func startPager(t *testing.T, targets ...string) *pager {
	t.Helper()
	p := &pager{}
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var n notification
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&n))
		p.mu.Lock()
		defer p.mu.Unlock()
		if n.Receiver != "queue" {
			p.pages = append(p.pages, n)
		}
	}))
	t.Cleanup(webhook.Close)

	dir, addr := t.TempDir(), freeAddr()
	// No page is repeated during a test, and a change is told at once.
	routes := strings.NewReplacer("http://127.0.0.1:5001", webhook.URL, "repeat_interval: 240000ms", "repeat_interval: 4h", "group_interval: 5000ms", "group_interval: 500ms").
		Replace(spedUp(t, readFile(t, deploy+"alertmanager/alertmanager.yaml")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "alertmanager.yaml"), []byte(routes), 0o600))
	start(t, nil, "prometheus-alertmanager", "--config.file", filepath.Join(dir, "alertmanager.yaml"), "--storage.path", dir,
		"--web.listen-address", addr, "--cluster.listen-address=")
	awaitPage(t, "http://"+addr+"/-/ready", "OK")

	p.prometheus = startPrometheusWith(t, fmt.Sprintf(`
alerting: {alertmanagers: [{static_configs: [{targets: [%q]}]}]}
scrape_configs: [{job_name: lag, static_configs: [{targets: ["%s"]}]}]`, addr, strings.Join(targets, `", "`)), patientRules(t))
	return p
}

// await returns all notifications once there are that many.
func (p *pager) await(t *testing.T, count int) (pages []notification) {
	t.Helper()
	kafkatest.Await(t, func(context.Context) error {
		p.mu.Lock()
		defer p.mu.Unlock()
		if pages = slices.Clone(p.pages); len(pages) < count {
			return fmt.Errorf("%d of %d notifications have come: %v", len(pages), count, pages)
		}
		return nil
	})
	return pages
}

// awaitEvaluations waits until the rules have run several times while the query held.
func (p *pager) awaitEvaluations(t *testing.T, holds string) {
	t.Helper()
	p.query(fmt.Sprintf("group(count_over_time((%s)[4s:500ms]) >= 7)", holds)).awaitValue(t, "", nil, 1)
}

// A service is a group with one member, on a topic of the same name.
type service struct {
	name    string
	member  *kafkatest.Member
	written int64
}

func startService(t *testing.T, name string) *service {
	kafka.CreateTopic(t, name, 0)
	s := &service{name: name}
	s.join(t)
	return s
}

func (s *service) join(t *testing.T) {
	s.member = kafka.Join(t, kafkatest.Classic, s.name, s.name)
	s.member.Commit(t, s.name, s.written)
}

func (s *service) write(t *testing.T) {
	kafka.Produce(t, s.name, 0, kafkatest.Records{Count: 10, At: time.Now()})
	s.written += 10
}

// workUntil has the service keep up with its topic until the query has an answer.
func (s *service) workUntil(t *testing.T, p *pager, query string) {
	t.Helper()
	kafkatest.Await(t, func(ctx context.Context) error {
		s.write(t)
		s.member.Commit(t, s.name, s.written)
		answer, err := p.query(query)(ctx)
		if len(answer) == 0 {
			return errors.Join(fmt.Errorf("no answer to %s", query), err)
		}
		return nil
	})
}

func (s *service) die(t *testing.T) {
	s.member.Leave(t)
	s.write(t)
}

func serveOn(t *testing.T, addr, folder, groups string) *process {
	return start(t, []string{"KAFKA_BROKERS=" + kafka.Addrs()[0], "METRICS_ENDPOINT=" + addr, "TELEMETRY_PORT=" + freePort(), "STORAGE_DIR=" + folder},
		collectorBinary, "--config", deploy+"collector/direct.yaml", "--config", "yaml:"+watching(groups), "--set", "receivers.kafka_lag.initial_delay=0s")
}

const (
	seenAtWork = "min(count_over_time(kafka_consumer_group_consume_rate_per_second[10s])) > 10"
	recovered  = "max(kafka_consumer_group_severity) == 0"
)

func requireOnePageThatEnds(t *testing.T, p *pager, s *service) {
	t.Helper()
	require.Len(t, p.await(t, 1), 1)
	s.join(t)
	s.workUntil(t, p, recovered)
	pages := p.await(t, 2)
	require.Len(t, pages, 2)
	assert.Equal(t, []string{"firing", "resolved"}, []string{pages[0].Status, pages[1].Status})
	p.query(`count(count_values("start", max_over_time(ALERTS_FOR_STATE{severity="critical", group!=""}[1h]))
		and count_values("start", min_over_time(ALERTS_FOR_STATE{severity="critical", group!=""}[1h])))`).awaitValue(t, "", nil, 1)
}

func TestADeadServicePagesOnceWhateverBefallsTheReceiver(t *testing.T) {
	t.Parallel()
	name, folder, addr, otherAddr := kafkatest.Prefix(), t.TempDir(), freeAddr(), freeAddr()
	s, p := startService(t, name), startPager(t, addr, otherAddr)
	collector := serveOn(t, addr, folder, name)
	s.workUntil(t, p, seenAtWork)
	s.die(t)

	page := p.await(t, 1)[0]
	require.Len(t, page.Alerts, 1)
	assert.Equal(t, "pager", page.Receiver)
	assert.Regexp(t, fmt.Sprintf(`^%s/0 stopped at offset %d, last owner "kafkatest`, name, s.written-10), page.Alerts[0].Annotations["partitions"])
	assert.Contains(t, page.Alerts[0].Annotations["action"], "start it again")
	pagesAt := func(addr string) string { return fmt.Sprintf(`kafka_consumer_group_severity{instance=%q} == 2`, addr) }

	t.Log("a kill")
	require.NoError(t, collector.cmd.Process.Kill())
	collector.wait()
	p.awaitEvaluations(t, "absent(kafka_lag_up)")
	collector = serveOn(t, addr, folder, name)
	p.awaitEvaluations(t, pagesAt(addr))

	t.Log("an overlapping restart")
	next := serveOn(t, otherAddr, folder, name)
	awaitText(t, next.log, "without the store", 1)
	require.Zero(t, collector.stop())
	p.awaitEvaluations(t, pagesAt(otherAddr))
	require.Zero(t, next.stop())

	t.Log("a wrong filter")
	collector = serveOn(t, otherAddr, folder, name+"typo")
	p.awaitEvaluations(t, "kafka_lag_scrape_groups == 0")
	require.Zero(t, collector.stop())
	collector = serveOn(t, otherAddr, folder, name)
	p.awaitEvaluations(t, pagesAt(otherAddr))
	require.Zero(t, collector.stop())

	t.Log("a lost store")
	serveOn(t, otherAddr, t.TempDir(), name)
	p.awaitEvaluations(t, "kafka_consumer_group_severity == 1")

	requireOnePageThatEnds(t, p, s)
}

func TestAPairWithOneJustReplacedGivesOnePage(t *testing.T) {
	t.Parallel()
	name, elder, replaced := kafkatest.Prefix(), freeAddr(), freeAddr()
	s, p := startService(t, name+"dead"), startPager(t, elder, replaced)
	startService(t, name+"idle")
	serveOn(t, elder, t.TempDir(), name)
	collector := serveOn(t, replaced, t.TempDir(), name)
	s.workUntil(t, p, seenAtWork)
	s.die(t)
	p.await(t, 1)

	require.Zero(t, collector.stop())
	serveOn(t, replaced, t.TempDir(), name)
	p.awaitEvaluations(t, fmt.Sprintf(`kafka_consumer_group_severity{instance=%q, group=%q} < 2`, replaced, s.name))

	requireOnePageThatEnds(t, p, s)
}

func TestAnOutageIsOneNotificationForEachTeamAndADeadBrokerOne(t *testing.T) {
	t.Parallel()
	var series strings.Builder
	stuck := func(group, team, outage string) {
		of := fmt.Sprintf(`kafka_cluster_alias="prod", group=%q, team=%q`, group, team)
		fmt.Fprintf(&series, "kafka_consumer_group_severity{%s} 2\n", of)
		fmt.Fprintf(&series, "kafka_consumer_group_incident{%s, kind=\"stuck\", severity=\"2\", outage=%q} 1\n", of, outage)
	}
	for i := range 15 {
		stuck(fmt.Sprint("service-", i), []string{"payments", "search", "mail"}[i%3], "2027-01-15T03:00:00Z")
	}
	stuck("unrelated", "payments", "")
	series.WriteString(`kafka_lag_severity{kafka_cluster_alias="prod"} 2
kafka_lag_incident{kafka_cluster_alias="prod", kind="partitions_offline"} 1
kafka_lag_incident{kafka_cluster_alias="prod", kind="too_few_replicas"} 1
`)
	p := startPager(t, serveSeries(t, series.String))

	p.await(t, 5)
	p.awaitEvaluations(t, `count(ALERTS{severity="critical"}) == 18`)
	told := map[string]int{}
	for _, n := range p.await(t, 5) {
		told[strings.TrimSpace(fmt.Sprintln(n.Receiver, n.GroupLabels["team"], n.GroupLabels["group"]))] += len(n.Alerts)
	}
	assert.Equal(t, map[string]int{"payments-pager payments": 5, "pager search": 5, "pager mail": 5, "payments-pager payments unrelated": 1, "kafka-operators": 2}, told)
}
