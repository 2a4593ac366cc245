package receiver

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/saved"
)

// A slowClient answers one batch for each value that it is sent, whatever the deadline.
type slowClient struct {
	storage.Client
	answers chan struct{}
}

func (c slowClient) Batch(context.Context, ...*storage.Operation) error {
	<-c.answers
	return nil
}

func TestAStoreThatDoesNotAnswerFailsAtItsDeadlineAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core, logs := observer.New(zap.WarnLevel)
		client := slowClient{storage.NewNopClient(), make(chan struct{})}
		s := newStore(zap.New(core), Settings{Timeout: 12 * time.Second, Clock: func() lag.Moment { return lag.Moment{Wall: time.Now()} }})
		s.worker = startStoreWorker(storeClient{logger: s.logger, client: client})
		severity := func() lag.Severity {
			synctest.Wait()
			var report lag.Report
			s.describe(&report)
			return report.Severity
		}
		timed := func(call func()) time.Duration {
			began := time.Now()
			call()
			return time.Since(began)
		}
		state := func() ([]byte, error) { return saved.Encode(engine.State{}) }

		require.Equal(t, 4*time.Second, timed(func() { s.recall("cluster") }))
		require.Equal(t, lag.Fine, severity())
		time.Sleep(time.Second)
		require.Equal(t, lag.Warning, severity())
		time.Sleep(time.Hour)
		require.Equal(t, 1, logs.Len())

		client.answers <- struct{}{}
		require.Equal(t, lag.Fine, severity())
		_, loaded := s.take()
		require.True(t, loaded)

		require.Zero(t, timed(func() { s.save(state, true) }))
		require.Equal(t, time.Second, timed(s.awaitSave), "events wait for the save, but not for long")
		time.Sleep(storeDeadline)
		require.Zero(t, timed(s.awaitSave))
		require.Equal(t, lastChance, timed(func() { s.stop(state) }))
		close(client.answers)
	})
}
