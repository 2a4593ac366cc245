package kafka

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const offsetsTopic = "__consumer_offsets"

// A listedGroup is what ListGroups tells of a group. A broker lists only the groups that it coordinates.
type listedGroup struct {
	coordinator string       // empty if two brokers list it
	protocol    lag.Protocol // empty if the broker is too old to say
}

func (g listedGroup) inquiry(name string) *inquiry {
	return &inquiry{Group: lag.Group{Protocol: g.protocol}, name: name, coordinator: g.coordinator}
}

// A brokerListing is one broker's answer to ListGroups.
type brokerListing struct {
	response *sarama.ListGroupsResponse
	err      error
}

// ListGroups asks every broker for its groups.
func (s *Session) ListGroups(ctx context.Context) lag.Listing {
	s.listed = map[string]listedGroup{}
	listing := lag.Listing{Complete: true}
	if slices.Contains(s.layout().topics[offsetsTopic].leaders, "") {
		listing.Complete = false
		fault := faultOf(sarama.ErrConsumerCoordinatorNotAvailable, "", topicSubject(offsetsTopic))
		fault.Cause = "a partition has no leader, so its groups cannot be listed"
		s.record(fault)
	}

	var mu sync.Mutex
	sideBySide(s.layout().brokers, func(address string) string { return address }, func(address string, _ []string) {
		wait, askedEarly := s.early.listings[address]
		if !askedEarly {
			wait = meanwhile(s, func() brokerListing { return s.listOn(ctx, address) })
			s.openLanes(ctx, address, commitsLane, lane(lag.Classic))
		}
		answer := wait()
		response, err := answer.response, answer.err
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			s.addListed(address, response) // a coordinator that is still loading lists what it has
			err = errorOf(response.Err)
		}
		if err != nil {
			s.record(faultOf(err, address, ""))
		}
		listing.Answered, listing.Complete = listing.Answered || err == nil, listing.Complete && err == nil
	})
	listing.Groups = slices.Sorted(maps.Keys(s.listed))
	return listing
}

func (s *Session) listOn(ctx context.Context, address string) brokerListing {
	ctx, cancel := s.phase(ctx, 1.0/3)
	defer cancel()
	question := func(c *conn) (*sarama.ListGroupsResponse, error) {
		version, err := c.versions.pick(kmsg.ListGroups, 0, 5)
		if err != nil {
			return nil, err
		}
		return c.broker.ListGroups(&sarama.ListGroupsRequest{Version: version})
	}
	response, err := ask(ctx, s, route{address, listLane}, question)
	if err == nil && mayHaveMoved(response.Err) {
		s.pause(ctx)
		response, err = ask(ctx, s, route{address, listLane}, question)
	}
	return brokerListing{response, err}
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
