package bench

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

var (
	measure     = flag.Bool("measure", false, "run the measurements")
	peer        = flag.String("peer", "", "another monitor's command line; $KAFKA_BROKERS is set for it, and replaced in it")
	earlier     = flag.String("earlier", "", "another checkout, with its collector built, to measure in the same run")
	warmScrapes = flag.Int("scrapes", 5, "warm scrapes of each monitor")
	peerURL     = flag.String("peer-url", "", "the page that makes the other monitor ask Kafka")
)

const (
	brokers  = 3
	interval = 15 * time.Second // the receiver's default
)

// A stage is a cluster, a link to it for those who are measured, and a client that goes round the link.
type stage struct {
	*testing.T
	link    *link
	cluster *kafkatest.Cluster
	client  *kgo.Client
	admin   *kadm.Client

	committers []*kadm.Client // several, since a connection carries one commit at a time
}

func skipUnlessMeasuring(t *testing.T) {
	if !*measure {
		t.Skip("run make bench")
	}
}

func newStage(t *testing.T) *stage {
	skipUnlessMeasuring(t)
	s := &stage{T: t, link: newLink(t)}
	s.cluster = kafkatest.NewReal(t, kafkatest.Config{
		Brokers:   brokers,
		Listeners: []kafkatest.Listener{{Name: "LINK", Protocol: "PLAINTEXT"}},
		Proxies:   map[string][]string{"LINK": s.link.addrs()},
		JVMFlags:  []string{"-Xms1g", "-Xmx1g", "-XX:TieredStopAtLevel=4"},
		Properties: map[string]string{
			"num.network.threads": "3", "num.io.threads": "8", "broker.session.timeout.ms": "60000",
			// No monitor asks a follower, and copying 500,000 commits an interval would take the cores from it.
			"offsets.topic.replication.factor": "1",
		},
	})
	s.link.serve(s.cluster.ListenerAddrs("LINK"))
	s.client = s.newClient()
	s.admin = kadm.NewClient(s.client)
	s.admin.SetTimeoutMillis(int32(kafkatest.Patience.Milliseconds()))
	for range 16 {
		s.committers = append(s.committers, kadm.NewClient(s.newClient()))
	}
	return s
}

func (s *stage) newClient(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(slices.Concat(s.cluster.ClientOptions(),
		[]kgo.Opt{kgo.DisableIdempotentWrite(), kgo.MaxBufferedRecords(1 << 20), kgo.UnknownTopicRetries(-1)}, options)...)
	require.NoError(s, err)
	s.Cleanup(client.Close)
	return client
}

func (s *stage) createTopics(partitions int32, names ...string) {
	created, err := s.admin.CreateTopics(s.Context(), partitions, 1, nil, names...)
	require.NoError(s, err)
	require.NoError(s, created.Error())
}

// A table is printed when its test ends, so that it also shows what came before a failure.
type table struct{ rows [][]string }

func newTable(t *testing.T, header ...string) *table {
	tab := &table{rows: [][]string{header}}
	t.Cleanup(func() {
		w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		for _, row := range tab.rows {
			fmt.Fprintln(w, strings.Join(row, "\t"))
		}
		require.NoError(t, w.Flush())
	})
	return tab
}

// add also prints the row at once, since a table can take minutes.
func (t *table) add(cells ...string) {
	t.rows = append(t.rows, cells)
	fmt.Println(time.Now().Format(time.TimeOnly), strings.Join(cells, " | "))
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func ratio[N time.Duration | int](a, b N) string { return fmt.Sprintf("%.2f", float64(a)/float64(b)) }
