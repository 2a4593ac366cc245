package kafka

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/stall"
)

// A Route is the broker to ask, or the reason why there is none.
type Route struct {
	Address string
	Err     error
}

// Routes say where a group's commits and its partitions are.
type Routes struct {
	Coordinator Route
	Leaders     map[stall.Partition]Route

	source  string // the broker that said so
	brokers []string
}

// Locate returns routes for the partitions. It asks Kafka only for new partitions, and after a failure.
// It must not be called concurrently.
func (c *Client) Locate(ctx context.Context, partitions []stall.Partition) Routes {
	unknown := func(p stall.Partition) bool { return c.routes.Leaders[p].Address == "" }
	if !c.stale.Swap(false) && c.routes.Coordinator.Address != "" && !slices.ContainsFunc(partitions, unknown) {
		return c.routes
	}
	routes, err := c.askAround(ctx, partitions)
	if err != nil {
		c.stale.Store(true)
		return Routes{Coordinator: Route{Err: err}}
	}
	c.routes = routes
	c.keepOnly(slices.Concat(routes.brokers, []string{routes.source}))
	return routes
}

// askAround returns the first answer. It turns to one more broker whenever one fails or is slow.
func (c *Client) askAround(ctx context.Context, partitions []stall.Partition) (Routes, error) {
	var asking sync.WaitGroup
	defer asking.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	type result struct {
		routes Routes
		err    error
	}
	addresses := c.candidates()
	results := make(chan result, len(addresses))
	patience := min(c.timeout/time.Duration(max(len(addresses), 5)), time.Second) // all are asked within one timeout
	var err error
	for asked, failed := 0, 0; failed < len(addresses); {
		var slow <-chan time.Time
		if asked < len(addresses) {
			address := addresses[asked]
			asking.Go(func() {
				routes, err := c.askRoutes(ctx, address, partitions)
				results <- result{routes, err}
			})
			asked, slow = asked+1, time.After(patience)
		}
		select {
		case r := <-results:
			if r.err == nil {
				return r.routes, nil
			}
			failed, err = failed+1, cmp.Or(err, r.err)
		case <-slow:
		}
	}
	return Routes{}, err
}

// candidates returns every known address. The order is random, so that replicas spread out and a broker with stale
// metadata is not believed for ever.
func (c *Client) candidates() []string {
	addresses := slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.seeds, c.routes.brokers))))
	rand.Shuffle(len(addresses), func(i, j int) { addresses[i], addresses[j] = addresses[j], addresses[i] })
	return addresses
}

func (c *Client) askRoutes(ctx context.Context, address string, partitions []stall.Partition) (Routes, error) {
	topics := slices.Collect(maps.Keys(byTopic(partitions)))
	metadata, err := ask(ctx, c, address, func(b *sarama.Broker) (*sarama.MetadataResponse, error) {
		return b.GetMetadata(sarama.NewMetadataRequest(c.config.Version, topics))
	})
	if err != nil {
		return Routes{}, err
	}
	found, err := ask(ctx, c, address, func(b *sarama.Broker) (*sarama.FindCoordinatorResponse, error) {
		request := &sarama.FindCoordinatorRequest{CoordinatorKey: c.group, CoordinatorType: sarama.CoordinatorGroup}
		if c.config.Version.IsAtLeast(sarama.V2_0_0_0) {
			request.Version = 2
		}
		return b.FindCoordinator(request)
	})
	if err != nil {
		return Routes{}, err
	}

	routes := Routes{source: address, Leaders: leaders(metadata, partitions), Coordinator: Route{Err: errorOf(found.Err)}}
	if routes.Coordinator.Err == nil {
		routes.Coordinator.Err = sarama.ErrConsumerCoordinatorNotAvailable
		if found.Coordinator != nil {
			routes.Coordinator = Route{Address: found.Coordinator.Addr()}
		}
	}
	for _, b := range metadata.Brokers {
		routes.brokers = append(routes.brokers, b.Addr())
	}
	return routes, nil
}

func leaders(metadata *sarama.MetadataResponse, partitions []stall.Partition) map[stall.Partition]Route {
	addresses, topicErrs, led := map[int32]string{}, map[string]error{}, map[stall.Partition]Route{}
	for _, b := range metadata.Brokers {
		addresses[b.ID()] = b.Addr()
	}
	for _, topic := range metadata.Topics {
		topicErrs[topic.Name] = errorOf(topic.Err)
		for _, p := range topic.Partitions {
			route := Route{Address: addresses[p.Leader]}
			if route.Address == "" {
				route.Err = sarama.ErrLeaderNotAvailable
			}
			led[stall.Partition{Topic: topic.Name, Index: p.ID}] = route
		}
	}
	for _, p := range partitions {
		if _, described := led[p]; !described {
			led[p] = Route{Err: cmp.Or(topicErrs[p.Topic], error(sarama.ErrUnknownTopicOrPartition))}
		}
	}
	return led
}

// failed notes that an error may be due to routes that are out of date.
func (c *Client) failed(err error) error {
	if err != nil {
		c.stale.Store(true)
	}
	return err
}

func errorOf(code sarama.KError) error {
	if code == sarama.ErrNoError {
		return nil
	}
	return code
}

func byTopic(partitions []stall.Partition) map[string][]int32 {
	topics := map[string][]int32{}
	for _, p := range partitions {
		topics[p.Topic] = append(topics[p.Topic], p.Index)
	}
	return topics
}
