package kafka

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Asking about a right that we lack can put a line in the broker's log: Kafka writes one for a denied request, and
// Redpanda also one for each topic and missing right when Metadata asks for them. So we ask again only now and then.
const (
	soonestRetry = 20  // scrapes: 5 minutes at the default interval
	latestRetry  = 240 // an hour
)

// A denial is the first and the last scrape in which we were found to lack a right.
type denial struct{ first, last int }

func (d denial) renewed(scrape int) denial { return denial{cmp.Or(d.first, scrape), scrape} }

// stands reports whether it is too early to ask again. The wait is as long as the denial has lasted, within bounds.
func (d denial) stands(scrape, latest int) bool {
	return d.last > 0 && scrape-d.last < min(max(d.last-d.first, soonestRetry), latest)
}

// topicRights holds what Metadata said that we may do with each topic. A right is held until a request is refused.
type topicRights struct {
	mu     sync.Mutex
	topics map[string]rights
}

type rights struct {
	operations int32 // a bit for each
	asked      denial
}

func (r rights) allow(operation kmsg.ACLOperation) bool { return r.operations&(1<<operation) != 0 }

func (t *topicRights) revoke(topic string, operation kmsg.ACLOperation) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if r, known := t.topics[topic]; known {
		t.topics[topic] = rights{r.operations &^ (1 << operation), r.asked}
	}
}

// Readable returns those of the topics on which we hold the Read right. Someone who grants that is waiting for a
// wrong lag to go, so it is asked about more often than other rights.
func (s *Session) Readable(ctx context.Context, topics []string) []string {
	return s.allowed(ctx, topics, kmsg.ACLOperationRead, soonestRetry)
}

// allowed returns the topics on which we hold a right, after asking about those that are new or whose denial is old.
func (s *Session) allowed(ctx context.Context, topics []string, operation kmsg.ACLOperation, latestRetry int) []string {
	t := &s.client.rights
	t.mu.Lock()
	defer t.mu.Unlock()
	unknown := slices.DeleteFunc(slices.Clone(topics), func(name string) bool {
		return t.topics[name].allow(operation) || t.topics[name].asked.stands(s.scrape, latestRetry)
	})
	if len(unknown) > 0 {
		ctx, cancel := s.phase(ctx, 1.0/3)
		defer cancel()
		response, faults := askAny(ctx, s, s.metadataQuestion(sarama.MetadataRequest{Topics: unknown, IncludeTopicAuthorizedOperations: true}))
		if faults != nil {
			s.record(faults[0])
		} else {
			t.learn(response.Topics, s.layout(), s.scrape)
		}
	}
	return slices.DeleteFunc(slices.Clone(topics), func(name string) bool { return !t.topics[name].allow(operation) })
}

func (t *topicRights) learn(topics []*sarama.TopicMetadata, l *layout, scrape int) {
	maps.DeleteFunc(t.topics, func(name string, _ rights) bool { return l.topics[name].Partitions == 0 })
	if t.topics == nil {
		t.topics = map[string]rights{}
	}
	for _, topic := range topics {
		if topic.Err != sarama.ErrUnknownTopicOrPartition { // a broker that has not yet heard of a new topic
			t.topics[topic.Name] = rights{topic.TopicAuthorizedOperations, t.topics[topic.Name].asked.renewed(scrape)}
		}
	}
}
