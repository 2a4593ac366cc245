package receiver_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func (s *stage) offsetsPartitions() kadm.PartitionDetails {
	topics, err := s.cluster.Admin().ListTopicsWithInternal(s.Context(), lag.OffsetsTopic)
	require.NoError(s, err)
	return topics[lag.OffsetsTopic].Partitions
}

func TestCoordinatorPartitionIsKafkas(t *testing.T) {
	kafkatest.RealOnly(t, "the fake has a hash of its own")
	s := newSoloStage(t)
	partitions := s.offsetsPartitions()
	// The first one's hash is the lowest int32, which has no absolute value.
	names := []string{"polygenelubricants"}
	for n := range 20 {
		for _, stem := range []string{"billing", "zähler", "注文", "pay-💳"} {
			names = append(names, fmt.Sprint(stem, n*n))
		}
	}
	for _, name := range names {
		assert.Equal(t, s.cluster.Coordinator(t, name), partitions[lag.CoordinatorPartition(name, len(partitions))].Leader, name)
	}
}

// newStageWithDescriber starts a cluster of its own. The second receiver logs in as a user who may only describe.
func newStageWithDescriber(t *testing.T) (s, describer *stage) {
	if !kafkatest.AtLeast(4, 0) {
		t.Skip("its authorizer needs KRaft")
	}
	s = stageOn(t, kafkatest.NewReal(t, kafkatest.Config{
		Brokers: 3, Listeners: []kafkatest.Listener{{Name: "LOGIN", Protocol: "SASL_PLAINTEXT"}},
		Properties: map[string]string{
			"authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer", "super.users": "User:ANONYMOUS", "sasl.enabled.mechanisms": "PLAIN",
			"listener.name.login.plain.sasl.jaas.config": `org.apache.kafka.common.security.plain.PlainLoginModule required user_describer="secret";`,
		},
	}))
	_, err := s.cluster.Admin().CreateACLs(t.Context(),
		kadm.NewACLs().Topics("*").Groups("*").ResourcePatternType(kadm.ACLPatternLiteral).Operations(kadm.OpDescribe).Allow("User:describer"))
	require.NoError(t, err)
	s.settings.Selection.Default.LearnTarget, s.settings.Selection.Default.LearnWindow = true, true
	describer = s.anotherReceiver()
	describer.settings.Kafka.Brokers = s.cluster.ListenerAddrs("LOGIN")
	describer.settings.Kafka.Login = conn.Login{Mechanism: "PLAIN", Username: "describer", Password: "secret"}
	return s, describer
}

// groupsAround returns one name that falls to a partition of the offsets topic, and others that do not.
func (s *stage) groupsAround(partition int32, others int) (on string, elsewhere []string) {
	partitions := len(s.offsetsPartitions())
	for n := 0; on == "" || len(elsewhere) < others; n++ {
		if name := fmt.Sprint("g", n); lag.CoordinatorPartition(s.prefix+name, partitions) == partition {
			on = name
		} else {
			elsewhere = append(elsewhere, name)
		}
	}
	return on, elsewhere
}

func TestADeadBrokerIsKafkasFaultWithOrWithoutTheRightToReadConfigs(t *testing.T) {
	t.Parallel()
	s, describer := newStageWithDescriber(t)
	const dead, refusing = 2, 0
	refused, groups := s.groupsAround(refusing, 3)
	offline, short, moved := groups[0], groups[1], groups[2]
	two := map[string]string{"min.insync.replicas": "2"}
	s.cluster.CreateTopicWith(t, s.prefix+"alone", nil, []int32{dead})
	s.cluster.CreateTopicWith(t, s.prefix+"pair", two, []int32{0, dead})
	s.cluster.CreateTopicWith(t, s.prefix+"three", two, []int32{dead, 0, 1})
	s.cluster.SetTopicConfig(t, lag.OffsetsTopic, "min.insync.replicas", "2")
	s.cluster.Reassign(t, lag.OffsetsTopic, refusing, 0, dead)

	reports := map[*stage]*lag.Report{}
	for _, receiver := range []*stage{s, describer} {
		receiver.settings.Publish = func(r *lag.Report) { reports[receiver] = r }
	}
	ends := map[string]int64{}
	work := func(span time.Duration, readers map[string]string, check func(*lag.Report)) {
		s.everyInterval(span, func() {
			written := map[string]bool{}
			for group, topic := range readers {
				if !written[topic] {
					s.flow(topic, 0, 2, interval)
					written[topic], ends[topic] = true, ends[topic]+30
				}
				s.commit(group, topic, ends[topic])
			}
			for _, receiver := range []*stage{s, describer} {
				receiver.attempt()
				check(reports[receiver])
			}
		})
	}
	everyone, unharmed := map[string]string{offline: "alone", short: "pair", moved: "three", refused: "three"}, map[string]string{moved: "three"}
	noPages := func(r *lag.Report) {
		for _, g := range r.Groups {
			require.NotEqual(t, lag.Known(lag.Page), g.Severity, "%s at %s", g.Name, s.elapsed())
		}
	}
	quiet := func(r *lag.Report) { noPages(r); require.Empty(t, r.Incidents, "at %s", s.elapsed()) }
	work(2*time.Minute, everyone, quiet)

	restart := s.cluster.Kill(t, dead)
	s.cluster.AwaitFenced(t)
	work(stallAfter, unharmed, quiet)
	work(3*time.Minute, unharmed, noPages)
	for receiver, r := range reports {
		receiver.last.has("kafka.lag.severity", values{"": 2})
		receiver.last.hasStatus(short+"/pair/0", "unknown")
		require.Len(t, r.Incidents, 2)
		assert.Equal(t, []lag.Kind{lag.KindPartitionsOffline, lag.KindTooFewReplicas}, []lag.Kind{r.Incidents[0].Kind, r.Incidents[1].Kind})
		assert.Equal(t, s.names([]string{offline}), r.Incidents[0].Groups)
		assert.ElementsMatch(t, s.names([]string{short, refused}), r.Incidents[1].Groups)
		for _, incident := range r.Incidents {
			assert.Equal(t, []int32{dead}, incident.Brokers)
		}
		for _, g := range r.Groups {
			if g.Name == s.prefix+moved {
				assert.Nil(t, g.Incident, "its leader only moved")
			} else if assert.NotNil(t, g.Incident, g.Name) {
				assert.Equal(t, lag.CauseKafka, g.Incident.Cause, g.Incident.Summary)
			}
		}
	}
	assert.NotContains(t, reports[s].Incidents[1].Summary, "we may not read")
	assert.Contains(t, reports[describer].Incidents[1].Summary, "we may not read")

	restart()
	work(2*time.Minute, everyone, noPages)
	work(interval, everyone, func(r *lag.Report) {
		quiet(r)
		for _, g := range r.Groups {
			assert.Nil(t, g.Incident, g.Name)
		}
	})
}

func TestReplicasCostARequestOnlyWhileOneIsMissing(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "the requests are counted in the broker")
	pass := s.stageBusy()
	var missing, asked atomic.Int64
	s.fake.Intercept(func(x kafkatest.Exchange) {
		switch response := x.Response.(type) {
		case *kmsg.MetadataResponse:
			for _, topic := range response.Topics {
				for i := range topic.Partitions {
					p := &topic.Partitions[i]
					p.Replicas, p.ISR = []int32{0, 1, 2}, []int32{0, 1, 2}[missing.Load():]
				}
			}
		case *kmsg.DescribeConfigsResponse:
			if slices.Contains(x.Request.(*kmsg.DescribeConfigsRequest).Resources[0].ConfigNames, "min.insync.replicas") {
				asked.Add(1)
			}
		}
	})
	for _, lacking := range []int64{0, 1, 0} {
		missing.Store(lacking)
		for range 4 * time.Minute / interval {
			pass()
			s.scrape().has("kafka.lag.severity", values{"": 0})
		}
		assert.Equal(t, 4*lacking, asked.Swap(0), "once a minute")
	}
}
