package kafka

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const offsetsTopic = "__consumer_offsets"

// A listedGroup is what ListGroups tells of a group. A broker lists only the groups that it coordinates.
type listedGroup struct {
	coordinator string       // empty if two brokers list it
	protocol    lag.Protocol // empty if the broker is too old to say
}

func (s *Session) newRequest(name string, g listedGroup) *groupRequest {
	return &groupRequest{Group: lag.Group{Protocol: g.protocol}, name: name, coordinator: g.coordinator, commitBytes: s.client.commitBytes[name]}
}

// A brokerListing is one broker's answer to ListGroups.
type brokerListing struct {
	response *sarama.ListGroupsResponse
	err      error
}

// ListGroups asks every broker for its groups. It leaves out those that we were lately refused.
func (s *Session) ListGroups(ctx context.Context) lag.Listing {
	s.listed = map[string]listedGroup{}
	listing := lag.Listing{Complete: true}
	if slices.Contains(s.layout().topics[offsetsTopic].leaders, "") {
		listing.Complete = false
		fault := s.faultOf(sarama.ErrConsumerCoordinatorNotAvailable, "", lag.TopicSubject(offsetsTopic))
		fault.Cause = "a partition has no leader, so its groups cannot be listed"
		s.record(fault)
	}

	brokers := s.layout().brokers
	answers := make([]brokerListing, len(brokers))
	var wg sync.WaitGroup
	for i, address := range brokers {
		if wait, askedEarly := s.prefetched.listings[address]; askedEarly {
			wg.Go(func() { answers[i] = wait() })
		} else {
			wg.Go(func() { answers[i] = s.listOn(ctx, address) })
			wg.Go(func() { s.openLane(ctx, route{address, commitsLane}) })
			wg.Go(func() { s.openLane(ctx, route{address, conn.Lane(lag.Classic)}) })
		}
	}
	wg.Wait()

	for i, address := range brokers {
		response, err := answers[i].response, answers[i].err
		if err == nil {
			s.addListed(address, response) // a coordinator that is still loading lists what it has
			err = errorOf(response.Err)
		}
		if err != nil {
			s.record(s.faultOf(err, address, lag.Subject{}))
		}
		listing.Answered, listing.Complete = listing.Answered || err == nil, listing.Complete && err == nil
	}
	// With Describe on the cluster, a broker also lists the groups that we may not describe.
	denied := s.client.deniedGroups
	maps.DeleteFunc(denied, func(name string, d denial) bool { return s.scrape-d.last > latestRetry })
	listing.Groups = slices.DeleteFunc(slices.Sorted(maps.Keys(s.listed)), func(name string) bool { return denied[name].stands(s.scrape, latestRetry) })
	return listing
}

func (s *Session) listOn(ctx context.Context, address string) brokerListing {
	ctx, cancel := s.phase(ctx, 1.0/3)
	defer cancel()
	question := func(c *conn.Conn) (*sarama.ListGroupsResponse, error) {
		version, err := c.Version(kmsg.ListGroups, 0, 5)
		if err != nil {
			return nil, err
		}
		return c.Broker.ListGroups(&sarama.ListGroupsRequest{Version: version})
	}
	response, err := ask(ctx, s, route{address, listLane}, question)
	if err == nil && mayHaveMoved(response.Err) {
		s.pause(ctx)
		response, err = ask(ctx, s, route{address, listLane}, question)
	}
	return brokerListing{response, err}
}

// openLane connects ahead of need, so that a first scrape does not wait for one login after another.
func (s *Session) openLane(ctx context.Context, to route) {
	ctx, cancel := s.phase(ctx, 1.0/3)
	defer cancel()
	if n := s.client.node(to.address); !n.Has(to.lane) {
		if c, err := s.client.settings.Dial(ctx, to.address); err == nil { // ListGroups meets the same fault, and reports it
			n.Keep(to.lane, c)
		}
	}
}

func (s *Session) addListed(address string, response *sarama.ListGroupsResponse) {
	for name := range response.Groups {
		group := listedGroup{coordinator: address}
		if protocol := lag.Protocol(strings.ToLower(response.GroupsData[name].GroupType)); slices.Contains(protocols, protocol) {
			group.protocol = protocol
		}
		if _, twice := s.listed[name]; twice {
			group.coordinator = ""
		}
		s.listed[name] = group
	}
}
