package interop

import (
	"context"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// startCounter starts testdata/Counter.java. Its member's client id starts with "pod".
func (s *site) startCounter(t *testing.T, protocol, group, input, gate string) *kafkatest.Process {
	t.Helper()
	args := []string{
		"-cp", s.classPath, "Counter", input, gate,
		"bootstrap.servers=" + s.Addrs()[0], "application.id=" + group, "client.id=pod", "state.dir=" + t.TempDir(),
	}
	if protocol == "streams" {
		args = append(args, "group.protocol=streams")
	}
	return kafkatest.StartJava(t, args...)
}

func TestStreamsApplication(t *testing.T) {
	t.Parallel()
	s := sharedSite(t)
	together(t, map[string]string{"classic": "classic", "streams": "streams"}, func(t *testing.T, protocol string) {
		tool, lagHeading := kafkatest.ConsumerGroupsTool(), "LAG"
		if protocol == "streams" {
			tool, lagHeading = streamsGroupsTool, "OFFSET-LAG"
			if !kafkatest.AtLeast(4, 2) {
				t.Skip("the streams protocol needs Kafka 4.2")
			}
		}
		p := kafkatest.Prefix()
		group, input, repartition := p+"counter", p+"words", p+"counter-values-repartition"
		s.CreateTopic(t, input, 0)
		s.startCounter(t, protocol, group, input, "no gate")
		r := start(t, nil, s.as(describer), "group_match: ^"+p, every("1s"), "stall_after: 2s",
			"metrics: {kafka.partition.oldest_offset: {enabled: true}}")

		// The application purges its repartition topic right after each commit. That goes on through several scrapes.
		produced, purges := 0, map[float64]bool{}
		kafkatest.Await(t, func(context.Context) error {
			s.Produce(t, input, 0, kafkatest.Records{Count: 100, Value: []byte("word")})
			produced += 100
			for _, got := range r.all() {
				purges[got["oldest_offset "+repartition+" 0"]] = true
			}
			if len(purges) < 4 {
				return fmt.Errorf("the repartition topic has started only at %v", purges)
			}
			return nil
		})
		s.AwaitCommit(t, group, repartition, 0, int64(produced))
		wanted := scrape{
			"state " + group + " stable " + protocol: 1, "members " + group: 1,
			"lag " + group + " " + input + " 0": 0, "lag " + group + " " + repartition + " 0": 0,
		}
		require.Empty(t, r.awaitSeries(t, wanted).only("status"))

		s.Produce(t, input, 0, kafkatest.Records{Count: 20, Value: []byte("hang")})
		stuck := group + " " + input + " 0"
		wanted["lag "+stuck], wanted["status "+stuck+" stalled"], wanted["owner "+stuck+" pod-StreamThread-1-consumer /127.0.0.1"] = 20, 1, 1
		got := r.awaitSeries(t, wanted)
		require.Len(t, got.only("status"), 1)
		require.Positive(t, got["time_lag "+stuck])
		s.requireAgreement(t, got, tool, group, protocol, lagHeading)

		for _, got := range r.all() {
			require.Empty(t, got.only("lost"))
			require.Subset(t, []string{"timeout"}, got.errors())
		}
		require.Empty(t, s.denials(t, describer))
	})
}

func TestRestoreLagOfAnApplication(t *testing.T) {
	t.Parallel()
	if !kafkatest.AtLeast(4, 4) {
		t.Skip("applications before Kafka 4.4 are not known to report their restores")
	}
	s, p := sharedSite(t), kafkatest.Prefix()
	group, input, changelog := p+"counter", p+"words", p+"counter-counts-changelog"
	s.CreateTopic(t, input, 0)
	s.CreateTopicWith(t, changelog, map[string]string{"cleanup.policy": "compact"}, []int32{0})
	counts := make([]*kgo.Record, 5000)
	for i := range counts {
		counts[i] = &kgo.Record{Topic: changelog, Key: []byte(strconv.Itoa(i)), Value: make([]byte, 8)}
	}
	require.NoError(t, s.client(t).ProduceSync(t.Context(), counts...).FirstErr())

	gate := write(t, t.TempDir(), "gate", "")
	application := s.startCounter(t, "streams", group, input, gate)
	var restored int
	kafkatest.Await(t, func(context.Context) error {
		_, err := fmt.Fscanf(strings.NewReader(application.Output()), "restored %d\n", &restored)
		return err
	})
	r := start(t, nil, s.as(describer), "group_match: ^"+p, every("1s"))
	r.awaitSeries(t, scrape{"restore_lag " + group: float64(len(counts) - restored)})

	require.NoError(t, os.Remove(gate))
	r.await(t, func(got scrape) bool {
		return got["state "+group+" stable streams"] == 1 && len(got.only("restore_lag")) == 0
	})
}

func TestRestoreLagCountsOnlyWhatHoldsUpWork(t *testing.T) {
	t.Parallel()
	// Tasks 0 and 1 are active, and task 2 is a standby.
	type report struct {
		positions, ends map[int32]int64
		wanted          scrape
	}
	type tasks = map[int32]int64
	together(t, map[string]report{
		"two tasks restore":           {tasks{0: 10, 1: 0}, tasks{0: 100, 1: 50}, scrape{"restore_lag app": 140}},
		"one task runs":               {tasks{0: 10}, tasks{0: 100}, scrape{"restore_lag app": 90}},
		"a standby is behind":         {tasks{0: 10, 2: 0}, tasks{0: 100, 2: 9000}, scrape{"restore_lag app": 90}},
		"only a standby is behind":    {tasks{2: 0}, tasks{2: 9000}, scrape{}},
		"a standby has become active": {tasks{0: 5001}, tasks{0: 5000}, scrape{"restore_lag app": 0}},
		"the restore has just ended":  {tasks{0: 5000}, tasks{}, scrape{}},
		"an end is not yet read":      {tasks{0: 10, 1: 0}, tasks{0: 100, 1: math.MaxInt64}, scrape{}},
		"a position is not yet known": {tasks{0: 10}, tasks{0: 100, 1: 50}, scrape{}},
		"a position is a sentinel":    {tasks{0: -2}, tasks{0: 100}, scrape{}},
		"the sum overflows":           {tasks{0: 0, 1: 0}, tasks{0: math.MaxInt64 - 1, 1: 50}, scrape{}},
	}, func(t *testing.T, c report) {
		offsets := func(byTask tasks) (list []kmsg.TaskOffset) {
			for partition, offset := range byTask {
				list = append(list, kmsg.TaskOffset{SubtopologyID: "0", Partition: partition, Offset: offset})
			}
			return list
		}
		member := kmsg.StreamsGroupDescribeResponseGroupMember{TaskOffsets: offsets(c.positions), TaskEndOffsets: offsets(c.ends)}
		member.Assignment.ActiveTasks = []kmsg.TaskIDs{{SubtopologyID: "0", Partitions: []int32{0, 1}}}
		member.Assignment.StandbyTasks = []kmsg.TaskIDs{{SubtopologyID: "0", Partitions: []int32{2}}}
		broker := mockBroker(t, func(_ kmsg.Request, response kmsg.Response) {
			switch response := response.(type) {
			case *kmsg.ListGroupsResponse:
				response.Groups = []kmsg.ListGroupsResponseGroup{{Group: "app", GroupType: "streams"}}
			case *kmsg.OffsetFetchResponse:
				response.Groups = []kmsg.OffsetFetchResponseGroup{{Group: "app"}}
			case *kmsg.StreamsGroupDescribeResponse:
				response.Groups = []kmsg.StreamsGroupDescribeResponseGroup{{Group: "app", State: "Stable", Members: []kmsg.StreamsGroupDescribeResponseGroupMember{member}}}
			}
		})
		got := start(t, nil, brokers(broker), once).next(t)
		got.requireSeries(t, scrape{"members app": 1})
		require.Equal(t, c.wanted, got.only("restore_lag"))
	})
}
