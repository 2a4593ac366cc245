package kafka

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// The coordinator gives the commits and then resigns, before it has described the group and before another is elected.
func TestAGroupBetweenCoordinatorsBlamesNoBroker(t *testing.T) {
	fake := kafkatest.NewFake(t, "it bends answers")
	fake.CreateTopic(t, "orders", 0)
	fake.Commit(t, "billing", "orders", 0)
	fake.Intercept(func(x kafkatest.Exchange) {
		switch response := x.Response.(type) {
		case *kmsg.DescribeGroupsResponse:
			response.Groups[0].ErrorCode = kerr.NotCoordinator.Code
		case *kmsg.FindCoordinatorResponse:
			response.Coordinators[0].ErrorCode = kerr.CoordinatorNotAvailable.Code
		}
	})
	client := NewClient(Settings{Brokers: fake.Addrs(), ClientID: "test", DialTimeout: time.Minute}, func() lag.Moment { return lag.Moment{} })
	defer client.Close()

	s := client.Begin(time.Minute)
	require.True(t, s.Topics(t.Context(), nil).IsKnown())
	groups := s.Groups(t.Context(), s.ListGroups(t.Context()).Groups)
	faults := s.End()
	assert.False(t, groups["billing"].Commits.IsKnown())
	require.Len(t, faults, 1)
	assert.Equal(t, lag.NoCoordinator, faults[0].Reason)
}
