package kafka

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// identityScrapes is how often the configured addresses are dialled again. Every other connection goes to an address
// that the cluster advertises, and would never show that a configured name now leads elsewhere.
const identityScrapes = 10

// An identity says which cluster we read: that of the first address in brokers that has ever answered. So a second
// cluster in the list never stands in for the first, and an address that comes to lead to a new cluster is followed.
type identity struct {
	id, address string            // of the cluster, and the configured address that vouches for it
	known       map[string]string // the id that each configured address last gave
	strangers   map[string]string // those that gave another id when they were last asked
}

// learn takes in the ids that the configured addresses have just given.
func (i *identity) learn(configured []string, answers map[string]string) {
	// An address that stays silent after its cluster was replaced must not hold us to the old one.
	var replaced []string
	for address, id := range answers {
		if old := i.known[address]; old != id {
			replaced = append(replaced, old)
		}
	}
	maps.DeleteFunc(i.known, func(_, id string) bool { return slices.Contains(replaced, id) })
	if i.known == nil {
		i.known = map[string]string{}
	}
	maps.Copy(i.known, answers)
	if first := slices.IndexFunc(configured, func(address string) bool { return i.known[address] != "" }); first >= 0 {
		i.id, i.address = i.known[configured[first]], configured[first]
	}
	i.strangers = maps.Clone(answers)
	maps.DeleteFunc(i.strangers, func(_, id string) bool { return i.admits(id) })
}

// admits reports whether an answer with this id is our cluster's. Some imitations of Kafka give none.
func (i *identity) admits(id string) bool { return id == "" || i.id == "" || id == i.id }

func (i *identity) fault(address, id string, origin conn.Origin) lag.Fault {
	return lag.Fault{
		Reason: lag.Other, Broker: address,
		Cause:  fmt.Sprintf("it belongs to another cluster: its id is %q, and we read %q, which %s led to", id, i.id, i.address),
		Remedy: "list one cluster's addresses" + origin.InBrokers() + ", and give each cluster a receiver of its own",
	}
}

// ClusterID returns the id of the cluster that this session reads, once Topics has returned. It is empty until a
// broker has given one.
func (s *Session) ClusterID() string { return s.client.identity.id }

// askClusterIDs starts to ask each configured address for its cluster, on a new connection, once in a scrape.
func (s *Session) askClusterIDs(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.clusterIDs != nil {
		return
	}
	s.clusterIDs = async(s, func() map[string]string {
		ctx, cancel := s.phase(ctx, 0.25)
		defer cancel()
		var mu sync.Mutex
		ids := map[string]string{}
		sideBySide(s.client.settings.Brokers, func(address string) string { return address }, func(address string, _ []string) {
			c, err := s.client.settings.Dial(ctx, address)
			if err != nil { // no fault, since a configured broker may be away for good
				return
			}
			defer c.Close()
			// A raw frame, because sarama cannot ask for no topics.
			response, err := conn.Run(ctx, c, func(c *conn.Conn) (*kmsg.MetadataResponse, error) {
				return conn.Negotiate[*kmsg.MetadataResponse](c, &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{}}, 4, 11)
			})
			if err == nil && response.ClusterID != nil && *response.ClusterID != "" {
				mu.Lock()
				defer mu.Unlock()
				ids[address] = *response.ClusterID
			}
		})
		return ids
	})
}

// adopt takes the first answer ever as our cluster's, unless an address that comes earlier in brokers says otherwise.
func (s *Session) adopt(l *layout) (ours bool) {
	configured, ids := s.client.settings.Brokers, map[string]string{}
	if l.source != configured[0] && s.clusterIDs != nil {
		ids = maps.Clone(s.clusterIDs())
	}
	ids[l.source] = l.cluster
	s.client.identity.learn(configured, ids)
	return s.client.identity.admits(l.cluster)
}

// settleIdentity ends a scrape. If the configured addresses now lead to another cluster, the next one starts afresh.
func (s *Session) settleIdentity() {
	i := &s.client.identity
	if old := i.id; s.clusterIDs != nil {
		if i.learn(s.client.settings.Brokers, s.clusterIDs()); old != "" && i.id != old {
			s.client.forget()
		}
	}
	for address, id := range i.strangers {
		s.record(i.fault(address, id, s.client.settings.Origin))
	}
}
