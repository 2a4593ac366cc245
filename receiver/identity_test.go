package receiver_test

import (
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/zap/zaptest/observer"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const otherID = "YW5vdGhlci1jbHVzdGVyIQ"

// stageTwoClusters has the same group on two clusters: 60 behind on the stage's own, and 7 on the other.
// It returns the other, and where the last report's cluster id is kept.
func stageTwoClusters(t *testing.T) (s *stage, other *kafkatest.Cluster, id *string) {
	s, id = newSoloStage(t), new("")
	if kafkatest.Real() {
		other = kafkatest.NewReal(t, kafkatest.Config{ID: otherID})
	} else {
		other = kafkatest.NewFake(t, "", kfake.ClusterID(otherID)).Cluster
	}
	for cluster, end := range map[*kafkatest.Cluster]int{s.cluster: 100, other: 47} {
		cluster.CreateTopic(t, s.prefix+"orders", 0)
		cluster.Produce(t, s.prefix+"orders", 0, kafkatest.Records{Count: end, At: s.now()})
		cluster.Commit(t, s.prefix+"billing", s.prefix+"orders", 40)
	}
	s.settings.Publish = func(r *lag.Report) { *id = r.ClusterID }
	return s, other, id
}

// A frontAddress stands for a name in DNS or a load balancer: each new connection goes where it points at the time.
type frontAddress struct {
	address string
	target  atomic.Pointer[string]
}

func newFrontAddress(t *testing.T, target string) *frontAddress {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	f := &frontAddress{address: listener.Addr().String()}
	f.target.Store(&target)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer client.Close()
				if broker, err := net.Dial("tcp", *f.target.Load()); err == nil {
					go func() { _, _ = io.Copy(broker, client); broker.Close() }()
					_, _ = io.Copy(client, broker)
				}
			}()
		}
	}()
	return f
}

func (s *stage) clusterChanges() *observer.ObservedLogs {
	return s.logs.FilterMessageSnippet("another cluster, so")
}

func TestTheClustersIdentity(t *testing.T) {
	first, other, id := stageTwoClusters(t)
	first.scrape()
	firstID := *id
	require.NotEmpty(t, firstID)
	const partition = "billing/orders/0"

	t.Run("the one address comes to lead to a new cluster", func(t *testing.T) {
		s, front := first.anotherReceiver(), newFrontAddress(t, first.cluster.Addrs()[0])
		s.T, s.settings.Kafka.Brokers = t, []string{front.address}
		s.scrape()
		s.after(stallAfter).hasStatus(partition, "stopped")

		front.target.Store(&other.Addrs()[0])
		for scrapes := 0; s.after(interval).value("lag", partition) == 60; scrapes++ {
			require.Less(t, scrapes, 20)
			require.Equal(t, firstID, *id)
		}
		require.NotEqual(t, firstID, *id)
		require.NotEqual(t, "stopped", s.last.status(partition), "the old cluster's stall clock is gone")
		for range 25 {
			s.after(interval).has("lag", values{partition: 7})
		}
		require.Equal(t, 1, len(s.ownLines()))
		require.Equal(t, 1, s.clusterChanges().Len())
	})

	t.Run("a second cluster never stands in for the first", func(t *testing.T) {
		s := first.anotherReceiver()
		s.T, s.settings.Kafka.Brokers = t, []string{s.cluster.Addrs()[0], other.Addrs()[0]}
		r := s.attempt()
		r.has("lag", values{partition: 60})
		require.ErrorContains(t, r.err, "another cluster")

		restart := s.cluster.Kill(t, 0, 1, 2)
		for range 25 {
			s.clock.pass(interval)
			r := s.attempt()
			r.lacks("lag")
			r.has("kafka.lag.up", values{"": 0})
			require.Positive(t, r.value("kafka.lag.scrape.errors", "other"))
		}
		warnings := s.logs.FilterMessageSnippet("another cluster").All()
		require.Len(t, warnings, 1)
		require.Contains(t, warnings[0].Message, firstID)
		if kafkatest.AtLeast(3, 0) {
			require.Contains(t, warnings[0].Message, otherID)
		}

		late := s.anotherReceiver() // it cannot know of the first cluster until that is back
		late.attempt()
		restart()
		for range 11 {
			s.clock.pass(interval)
			s.attempt()
			late.attempt()
		}
		s.last.has("lag", values{partition: 60})
		late.last.has("lag", values{partition: 60})
		require.Zero(t, s.clusterChanges().Len())
	})
}

func TestAClusterRebuiltAtTheSameAddressesStartsAfresh(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "the id is changed in the broker")
	orders := s.stageSpread()
	s.scrape()
	s.after(stallAfter).hasStatus(orders+"/0", "stopped")
	s.fake.Intercept(func(x kafkatest.Exchange) {
		if response, ok := x.Response.(*kmsg.MetadataResponse); ok {
			response.ClusterID = new(otherID)
		}
	})
	s.clock.pass(interval)
	s.attempt().lacks("lag")
	r := s.after(interval)
	r.has("lag_sum", values{orders: 70})
	require.NotEqual(t, "stopped", r.status(orders+"/0"))
	require.Equal(t, 1, s.clusterChanges().Len())
}
