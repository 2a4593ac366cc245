package kafka

import (
	"context"
	"errors"
	"slices"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A layout is one answer to Metadata. It never changes.
type layout struct {
	cluster    string // its id
	source     string // the address that answered
	brokers    []string
	topics     map[string]topicLayout
	topicNames map[lag.TopicID]string
}

type topicLayout struct {
	lag.Topic
	leaders []string // by partition; empty where there is none
}

// Topics asks for every topic that we may describe. Each listed topic that is not among them is a fault.
// If the answer is unknown, no broker could be read, and the session is of no further use.
func (s *Session) Topics(ctx context.Context, listed []string) lag.Maybe[map[string]lag.Topic] {
	if s.scrape%identityScrapes == 0 || s.layout() == nil && s.client.identity.id == "" && len(s.client.settings.Brokers) > 1 {
		s.askClusterIDs(ctx)
	}
	if faults := s.readLayout(ctx, 0.6); faults != nil {
		for _, f := range faults {
			s.record(f)
		}
		return lag.UnknownFor[map[string]lag.Topic](faults[0].Reason)
	}
	s.prefetched.keepOnly(s.layout().brokers)
	topics := make(map[string]lag.Topic, len(s.layout().topics))
	for name, topic := range s.layout().topics {
		topics[name] = topic.Topic
	}
	s.explainAbsent(ctx, slices.DeleteFunc(slices.Clone(listed), func(name string) bool {
		_, exists := topics[name]
		return exists
	}))
	return lag.Known(topics)
}

func (s *Session) readLayout(ctx context.Context, fraction float64) []lag.Fault {
	phase, cancel := s.phase(ctx, fraction)
	defer cancel()
	question := s.metadataQuestion(sarama.MetadataRequest{})
	l, faults := askAny(phase, s, func(c *conn.Conn) (*layout, error) {
		response, err := question(c)
		if err != nil {
			return nil, err
		}
		return layoutOf(response, c.Broker.Addr())
	})
	if s.metStranger.Load() {
		s.askClusterIDs(ctx)
	}
	if faults != nil {
		return faults
	}
	if s.ClusterID() == "" && l.cluster != "" && !s.adopt(l) {
		s.client.prefer("")
		return []lag.Fault{s.client.identity.fault(l.source, l.cluster, s.client.settings.Origin)}
	}
	s.client.layout.Store(l)
	s.client.keepOnly(append(slices.Clone(l.brokers), s.client.preferredBroker()))
	return nil
}

// metadataQuestion returns a question that fails on a broker of another cluster.
func (s *Session) metadataQuestion(request sarama.MetadataRequest) func(*conn.Conn) (*sarama.MetadataResponse, error) {
	identity := s.client.identity // a copy, since a question may outlive the scrape
	return func(c *conn.Conn) (_ *sarama.MetadataResponse, err error) {
		request := request                                                      // several brokers may be asked at once
		if request.Version, err = c.Version(kmsg.Metadata, 4, 11); err != nil { // below 4, naming a topic can create it
			return nil, err
		}
		response, err := c.Broker.GetMetadata(&request)
		if err == nil && response.ClusterID != nil && !identity.admits(*response.ClusterID) {
			s.metStranger.Store(true)
			return nil, identity.fault(c.Broker.Addr(), *response.ClusterID, s.client.settings.Origin)
		}
		return response, err
	}
}

func layoutOf(response *sarama.MetadataResponse, source string) (*layout, error) {
	if len(response.Brokers) == 0 { // a broker that has just started, and has not yet heard of any topic either
		return nil, errors.New("its Metadata names no brokers")
	}
	l := &layout{source: source, topics: make(map[string]topicLayout, len(response.Topics)), topicNames: map[lag.TopicID]string{}}
	if response.ClusterID != nil {
		l.cluster = *response.ClusterID
	}
	addresses := map[int32]string{}
	for _, b := range response.Brokers {
		addresses[b.ID()] = b.Addr()
		l.brokers = append(l.brokers, b.Addr())
	}
	slices.Sort(l.brokers)
	l.brokers = slices.Compact(l.brokers)

	for _, t := range response.Topics {
		if t.Err == sarama.ErrUnknownTopicOrPartition || t.Err == sarama.ErrTopicAuthorizationFailed {
			continue
		}
		topic := topicLayout{lag.Topic{ID: lag.TopicID(t.Uuid), Partitions: len(t.Partitions), Leaders: make([]int32, len(t.Partitions))}, make([]string, len(t.Partitions))}
		for _, p := range t.Partitions {
			if p.ID >= 0 && int(p.ID) < len(topic.leaders) {
				topic.leaders[p.ID], topic.Leaders[p.ID] = addresses[p.Leader], max(p.Leader, lag.NoBroker)
				if shortfall, short := shortfallOf(p); short {
					topic.Shortfalls = append(topic.Shortfalls, shortfall)
				}
			}
		}
		l.topics[t.Name], l.topicNames[topic.ID] = topic, t.Name
	}
	return l, nil
}

// explainAbsent asks for topics by name, because Kafka silently leaves those that we may not describe out of the whole list.
func (s *Session) explainAbsent(ctx context.Context, names []string) {
	if len(names) == 0 {
		return
	}
	ctx, cancel := s.phase(ctx, 0.2)
	defer cancel()
	response, faults := askAny(ctx, s, s.metadataQuestion(sarama.MetadataRequest{Topics: names}))
	for _, name := range names {
		fault := s.faultOf(sarama.ErrUnknownTopicOrPartition, "", lag.TopicSubject(name))
		if faults != nil {
			fault.Cause += ", or we may not describe it: no broker said which"
		} else if slices.ContainsFunc(response.Topics, func(t *sarama.TopicMetadata) bool {
			return t.Name == name && t.Err == sarama.ErrTopicAuthorizationFailed
		}) {
			fault = s.faultOf(sarama.ErrTopicAuthorizationFailed, "", lag.TopicSubject(name))
		}
		s.record(fault)
	}
}
