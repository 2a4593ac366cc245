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
		in := faultLog{logger: zap.New(core)}
		in.update([]lag.Fault{{Reason: lag.Unreachable, Broker: "b:9092", Cause: "cannot connect"}}, func(string) bool { return false })
		in.update(nil, func(string) bool { return heard })
		require.Equal(t, 2, logs.Len())
		require.Equal(t, want, logs.All()[1].Message)
	}
}

func TestASecondMissingTopicIsNewsButASecondOrphanedGroupIsNot(t *testing.T) {
	for reason, lines := range map[lag.Reason]int{lag.UnknownTopic: 2, lag.NoCoordinator: 1} {
		core, logs := observer.New(zap.InfoLevel)
		in := faultLog{logger: zap.New(core)}
		faults := []lag.Fault{{Reason: reason, Subject: lag.GroupSubject("a")}, {Reason: reason, Subject: lag.GroupSubject("b")}}
		in.update(faults[:1], nil)
		in.update(faults, nil)
		require.Equal(t, lines, logs.Len(), reason)
	}
}
