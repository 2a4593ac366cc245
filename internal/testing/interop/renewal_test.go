package interop

import (
	"crypto/tls"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const withEnds = "metrics: {kafka.partition.current_offset: {enabled: true}}"

// A tally counts requests by client id.
type tally struct {
	mu     sync.Mutex
	counts map[string]map[kmsg.Key]int
}

func (t *tally) add(r kafkatest.Request) (count int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts[r.ClientID] == nil {
		t.counts[r.ClientID] = map[kmsg.Key]int{}
	}
	t.counts[r.ClientID][r.Key()]++
	return t.counts[r.ClientID][r.Key()]
}

func (t *tally) of(clientID string) map[kmsg.Key]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.counts[clientID])
}

// stageRawFrames makes groups for which a scrape needs each request that goes past sarama, and so renews no session.
func stageRawFrames(t *testing.T, s *site) (topic, selection string, wanted scrape, keys []kmsg.Key) {
	p := kafkatest.Prefix()
	topic = p + "marked"
	s.CreateTopic(t, topic, 0)
	s.Begin(t, topic, 0, kafkatest.Records{Count: 10, At: time.Now().Add(-time.Hour)}).Abort(t)
	s.Commit(t, p+"reader", topic, 0)
	wanted = scrape{"up": 1, "state " + p + "absent missing unknown": 1, "members " + p + "reader": 0}
	keys = []kmsg.Key{kmsg.Fetch, kmsg.FindCoordinator}
	if kafkatest.AtLeast(4, 2) {
		s.CreateTopic(t, p+"jobs", 0)
		s.Produce(t, p+"jobs", 0, kafkatest.Records{Count: 100})
		member := s.Join(t, kafkatest.Share, p+"queue", p+"jobs")
		member.Accept(t, 30)
		member.Leave(t)
		wanted["lag "+p+"queue "+p+"jobs 0"] = 70
		keys = append(keys, kmsg.ShareGroupDescribe, kmsg.DescribeShareGroupOffsets, kmsg.StreamsGroupDescribe)
	}
	return topic, fmt.Sprintf("group_match: ^%s\ngroups: [{name: %[1]sabsent}]\ndelay_target: 1s\n%s", p, withEnds), wanted, keys
}

// This test and the next are not parallel, so that no JVM starts meanwhile and makes a scrape time out. The limit on
// idleness holds for a whole broker, so this one has a cluster of its own, which stops before the shared one starts.
func TestIdleConnectionsAreClosedUnnoticed(t *testing.T) {
	ca, properties := newAuthority(t, "authority"), saslProperties(saslListener, map[string]string{"OAUTHBEARER": oauthModule})
	maps.Copy(properties, tlsProperties(t, t.TempDir(), ca))
	properties["connections.max.idle.ms"] = "2500"
	c := kafkatest.NewReal(t, kafkatest.Config{Listeners: []kafkatest.Listener{saslListener, mutualListener}, Properties: properties})
	selection, wanted := stageLag(t, c)
	wanted["state absent missing unknown"] = 1
	tokens, dir := &issuer{lifetime: time.Hour}, t.TempDir()
	byLogin := []string{brokers(c.ListenerAddrs(saslListener.Name)[0]), ca.trusted(t, ""), byToken, selection, "groups: [{name: absent}]"}
	byCertificate := []string{
		brokers(c.ListenerAddrs(mutualListener.Name)[0]), ca.trusted(t, ca.sign(t, "first").install(t, dir)), selection, "groups: [{name: absent}]",
	}
	// A JVM's first login is slow.
	start(t, (&issuer{lifetime: time.Hour}).extension(t), append(byLogin, once)...).next(t).requireSeries(t, wanted)

	together(t, map[string]func(*testing.T){
		"no error": func(t *testing.T) {
			r := start(t, tokens.extension(t), append(byLogin, every("10s"))...)
			r.await(t, func(s scrape) bool {
				s.requireSeries(t, wanted)
				return tokens.issued.Load() >= 2 // one for each connection
			})
			require.Empty(t, r.said())
		},
		"the next connection has the new certificate": func(t *testing.T) {
			r := start(t, nil, append(byCertificate, every("5s"))...)
			r.awaitSeries(t, wanted)
			newAuthority(t, "stranger").sign(t, "second").install(t, dir)
			r.await(t, func(s scrape) bool { return s["errors authentication"] > 0 })
			r.requireWarning(t, "authentication", "it refused our TLS client certificate", "")
			ca.sign(t, "third").install(t, dir)
			r.awaitSeries(t, wanted)
		},
	}, func(t *testing.T, test func(*testing.T)) { test(t) })
}

func TestSessionsExpireUnnoticed(t *testing.T) {
	s := sharedSite(t)
	topic, selection, wanted, rawKeys := stageRawFrames(t, s)
	lagKey := "lag " + strings.Replace(topic, "marked", "reader", 1) + " " + topic + " 0"
	requests := tally{counts: map[string]map[kmsg.Key]int{}}
	serve(t, s.address(briefListener), func(client net.Conn) {
		kafkatest.Relay(client, s.bound(briefListener), func(r kafkatest.Request) {
			if first := requests.add(r) == 1; first && r.ClientID == "late" && slices.Contains(rawKeys, r.Key()) {
				time.Sleep(sessionLifetime + 100*time.Millisecond) // the broker goes by its own clock
			}
		})
	})
	address := brokers(s.address(briefListener))
	t.Run("first logins, which a JVM is slow over", func(t *testing.T) {
		together(t, s.logins(), func(t *testing.T, auth string) {
			start(t, (&issuer{lifetime: time.Hour}).extension(t), address, auth, selection, once).next(t).requireSeries(t, wanted)
		})
	})

	late := start(t, nil, address, password("PLAIN", "monitor", secret), selection, once, "client_id: late")
	tokens := &issuer{lifetime: 6 * time.Second}
	runs := map[string]*run{}
	for name, auth := range s.logins() {
		runs[name] = start(t, tokens.extension(t), address, auth, selection, every("10s"), "client_id: "+strings.ReplaceAll(name, " ", "-"))
	}
	// Three rounds outlast a token and a ticket. The aborted records of each make the receivers fetch again.
	const rounds = 3
	for round := range rounds {
		if round > 0 {
			s.Begin(t, topic, 0, kafkatest.Records{Count: 10}).Abort(t)
		}
		caughtUp := scrape{lagKey: 0, "current_offset " + topic + " 0": float64(s.End(t, topic, 0))}
		for _, r := range runs {
			r.awaitSeries(t, caughtUp)
		}
	}

	for name, r := range runs {
		t.Run(name, func(t *testing.T) {
			for _, s := range r.all() {
				s.requireSeries(t, wanted)
				require.Contains(t, s, lagKey)
			}
			require.Empty(t, r.said())
			sent := requests.of(strings.ReplaceAll(name, " ", "-"))
			for _, key := range append(slices.Clone(rawKeys), kmsg.SASLHandshake) {
				assert.GreaterOrEqual(t, sent[key], rounds, key.Name())
			}
		})
	}
	assert.GreaterOrEqual(t, tokens.issued.Load(), int64(rounds))
	assert.Greater(t, s.kdc.tickets(t, "monitor"), rounds)
	assert.Greater(t, s.kdc.tickets(t, "typist"), rounds)

	t.Run("each raw frame arrives after the session's end", func(t *testing.T) {
		first := late.next(t)
		first.requireSeries(t, wanted)
		require.Contains(t, first, lagKey)
		require.Empty(t, late.said())
		require.Greater(t, requests.of("late")[kmsg.ApiVersions], len(rawKeys), "the broker did not hang up on each")
	})
}

func TestReplacedCertificateFilesAreUsedOnTheNextConnection(t *testing.T) {
	t.Parallel()
	ca, dir := newAuthority(t, "authority"), t.TempDir()
	config := ca.sign(t, "broker").serverConfig()
	config.ClientAuth = tls.RequireAnyClientCert
	var seen sync.Map
	server := serve(t, anyPort, func(conn net.Conn) {
		if secured := tls.Server(conn, config); secured.Handshake() == nil {
			seen.Store(secured.ConnectionState().PeerCertificates[0].Subject.CommonName, true)
		}
	})
	r := start(t, nil, brokers(server), ca.trusted(t, ca.sign(t, "old").install(t, dir)), every("500ms"))
	awaitClient := func(name string) {
		r.await(t, func(scrape) bool {
			_, ok := seen.Load(name)
			return ok
		})
	}
	awaitClient("old")

	// Files are seldom replaced in one step.
	require.NoError(t, os.Remove(filepath.Join(dir, "client.key")))
	r.await(t, func(scrape) bool { return strings.Contains(r.said(), "cannot load our TLS files") })
	ca.sign(t, "new").install(t, dir)
	awaitClient("new")
}
