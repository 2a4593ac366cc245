package receiver_test

import (
	"context"
	"syscall"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A consumer is another library's member of the group "indexer", which reads the topic "chat" and commits by itself.
type consumer struct {
	freeze, thaw func()
	passesMarker int64 // 1 if it commits past the marker that ends a transaction
}

func TestOtherLibrariesConsumers(t *testing.T) {
	t.Parallel()
	for clientID, start := range map[string]func(*stage, string) consumer{"sarama": startSarama, "console": startConsoleConsumer} {
		t.Run(clientID, func(t *testing.T) {
			s := newStage(t)
			awaitCommit := func(offset int64) { s.cluster.AwaitCommit(t, s.prefix+"indexer", s.prefix+"chat", 0, offset) }
			s.topic("chat", 0)
			s.fill("chat", 5)
			c := start(s, clientID)
			awaitCommit(5)
			r := s.scrape()
			r.has("lag", values{"indexer/chat/0": 0})
			r.has("state", values{"indexer/stable/classic/false": 1})

			c.freeze()
			s.fill("chat", 10)
			s.after(interval).lacks("status")
			r = s.after(stallAfter)
			r.has("lag", values{"indexer/chat/0": 10})
			r.has("status", values{"indexer/chat/0/stalled": 1})
			r.has("owner", values{"indexer/chat/0/" + clientID: 1})

			c.thaw()
			awaitCommit(15)
			s.after(interval).lacks("status", "owner")

			s.begin("chat", 0, 10).Commit(t)
			awaitCommit(25 + c.passesMarker)
			s.after(interval)
			r = s.after(stallAfter)
			r.has("lag", values{"indexer/chat/0": 0})
			r.lacks("status")
		})
	}
}

func startConsoleConsumer(s *stage, clientID string) consumer {
	process := kafkatest.StartJava(s, kafkatest.ConsoleConsumerTool(),
		"--bootstrap-server", s.cluster.Addrs()[0], "--group", s.prefix+"indexer", "--topic", s.prefix+"chat", "--from-beginning",
		"--consumer-property", "client.id="+clientID,
		"--consumer-property", "auto.commit.interval.ms=100",
		"--consumer-property", "session.timeout.ms=120000")
	return consumer{
		freeze:       func() { require.NoError(s, process.Signal(syscall.SIGSTOP)) },
		thaw:         func() { require.NoError(s, process.Signal(syscall.SIGCONT)) },
		passesMarker: 1,
	}
}

func startSarama(s *stage, clientID string) consumer {
	config := sarama.NewConfig()
	config.ClientID = clientID
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	config.Consumer.Offsets.AutoCommit.Interval = 50 * time.Millisecond
	config.Consumer.MaxWaitTime = 50 * time.Millisecond
	group, err := sarama.NewConsumerGroup(s.cluster.Addrs(), s.prefix+"indexer", config)
	require.NoError(s, err)
	handler := turnstile(make(chan struct{}, 1))
	done := make(chan struct{})
	go func() {
		defer close(done)
		for s.Context().Err() == nil {
			assert.NoError(s, ignoreCancel(s.Context(), group.Consume(s.Context(), []string{s.prefix + "chat"}, handler)))
		}
	}()
	s.Cleanup(func() {
		<-done
		require.NoError(s, group.Close())
	})
	return consumer{freeze: func() { handler <- struct{}{} }, thaw: func() { <-handler }}
}

func ignoreCancel(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// A turnstile handles a record only while its channel has room.
type turnstile chan struct{}

func (turnstile) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (turnstile) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (h turnstile) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		select {
		case h <- struct{}{}:
			session.MarkMessage(message, "")
			<-h
		case <-session.Context().Done():
		}
	}
	return nil
}
