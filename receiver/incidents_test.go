package receiver

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func TestABrokerThatIsNoLongerAskedIsNotCalledRecovered(t *testing.T) {
	for heard, want := range map[bool]string{
		true:  "No longer failing: broker b:9092: cannot connect",
		false: "No longer seen, though the broker is not back: broker b:9092: cannot connect",
	} {
		core, logs := observer.New(zap.InfoLevel)
		in := incidents{logger: zap.New(core)}
		in.update([]lag.Fault{{Reason: lag.Unreachable, Broker: "b:9092", Cause: "cannot connect"}}, func(string) bool { return false })
		in.update(nil, func(string) bool { return heard })
		require.Equal(t, 2, logs.Len())
		require.Equal(t, want, logs.All()[1].Message)
	}
}
