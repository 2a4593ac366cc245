package interop

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestTheEndsAreReadOnceBetweenScrapes(t *testing.T) {
	t.Parallel()
	fake := kafkatest.NewFake(t, "the requests are counted in the broker")
	selection, _ := stageLag(t, fake.Cluster)
	var (
		mu   sync.Mutex
		ends []int // after each listing of the groups on the leader
	)
	fake.Intercept(func(x kafkatest.Exchange) {
		mu.Lock()
		defer mu.Unlock()
		request, ok := x.Request.(*kmsg.ListOffsetsRequest)
		if x.Broker == 0 && x.Request.Key() == kmsg.ListGroups.Int16() {
			ends = append(ends, 0)
		} else if ok && len(ends) > 0 && request.Topics[0].Partitions[0].Timestamp == -1 {
			ends[len(ends)-1]++
		}
	})
	start(t, nil, brokers(fake.Addrs()[0]), selection, every("1s"), "delay_target: 3s")
	kafkatest.Await(t, func(context.Context) error {
		mu.Lock()
		defer mu.Unlock()
		if n := len(ends); n < 3 || !slices.Equal(ends[n-3:n-1], []int{2, 2}) {
			return errors.New("no two scrapes in a row have had their ends read twice")
		}
		return nil
	})
}
