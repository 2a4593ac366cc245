package interop

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// paste runs the one command that peek printed, as bash reads it, on Kafka's own tool.
func paste(t *testing.T, output string) {
	t.Helper()
	lines := regexp.MustCompile(`(?m)^ *kafka-.*$`).FindAllString(output, -1)
	require.Len(t, lines, 1, output)
	split, err := exec.Command("bash", "-c", `printf '%s\0' `+lines[0]).Output()
	require.NoError(t, err)
	words := strings.Split(strings.TrimSuffix(string(split), "\x00"), "\x00")
	words[0] = map[string]string{"kafka-consumer-groups.sh": kafkatest.ConsumerGroupsTool(), "kafka-streams-groups.sh": streamsGroupsTool}[words[0]]
	t.Log(kafkatest.Java(t, append(words, "--timeout", "60000")...))
}

func (s *site) loginFile(t *testing.T, user string) string {
	text := jaas("PLAIN", javaModules+"plain.PlainLoginModule", `username="`+user+`" password="`+secret+`"`) + "security.protocol=SASL_PLAINTEXT\n"
	return write(t, t.TempDir(), "my client.properties", text)
}

func TestPeekReadsEveryCompressionAndItsStepsSkipARecord(t *testing.T) {
	s := sharedSite(t) // not parallel: its JVMs would starve the tests that are timed
	topic := kafkatest.Prefix() + "orders"
	group := "-" + topic + " it's $(a) \x1b[2J"
	s.CreateTopic(t, topic, 0, 0)
	s.Begin(t, topic, 0, kafkatest.Records{Count: 2, Value: []byte("aborted-value")}).Abort(t)
	codecs := []kgo.CompressionCodec{kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()}
	value := func(codec int) string { return fmt.Sprint(strings.Repeat("padding ", 50), "codec ", codec) }
	for i, codec := range codecs {
		producer, err := kgo.NewClient(append(s.ClientOptions(), kgo.ProducerBatchCompression(codec))...)
		require.NoError(t, err)
		require.NoError(t, producer.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Value: []byte(value(i))}).FirstErr())
		producer.Close()
	}
	s.Begin(t, topic, 0, kafkatest.Records{Count: 1, Value: []byte("committed-value")}).Commit(t)
	s.Commit(t, group, topic, 0, 0)
	peek := func(user string, flags ...string) (status int, stdout, stderr string) {
		return s.kafkalag(t, slices.Concat([]string{"peek", "--value", "--interval", "100ms", "-b", s.address(plainListener), "--command-config", s.loginFile(t, user)}, flags, []string{"--", group})...)
	}

	status, stdout, stderr := peek(peeker)
	assert.Equal(t, 2, status)
	assert.Empty(t, stdout)
	assert.Contains(t, stderr, "grant Read on the topic")

	status, stdout, stderr = peek("monitor")
	require.Zero(t, status, stderr)
	t.Log(stdout)
	for i := range codecs {
		assert.Regexp(t, fmt.Sprintf(`(?m)^ +%d  .* %s$`, 3+i, value(i)), stdout)
	}
	assert.Regexp(t, `(?m)^ +8  .* committed-value$`, stdout)
	assert.NotContains(t, stdout, "aborted-value")
	paste(t, stdout)
	s.AwaitCommit(t, group, topic, 0, 4)

	_, stdout, _ = peek("monitor", "--partition", "0", "--from", "6")
	paste(t, stdout)
	s.AwaitCommit(t, group, topic, 0, 7)
	s.AwaitCommit(t, group, topic, 1, 0)
}

func TestPeeksStepsSkipARecordOfAStreamsGroup(t *testing.T) {
	s := sharedSite(t)
	if !kafkatest.AtLeast(4, 2) {
		t.Skip("the streams protocol needs Kafka 4.2")
	}
	group, input := kafkatest.Prefix()+"counter", kafkatest.Prefix()+"words"
	s.CreateTopic(t, input, 0)
	s.Produce(t, input, 0, kafkatest.Records{Count: 5, Value: []byte("word")})
	application := s.startCounter(t, "streams", group, input, "no gate")
	s.AwaitCommit(t, group, input, 0, 5)
	application.Kill()
	// Leaving in the member's name spares the wait for its session to end.
	client, describe, leave := s.client(t), kmsg.NewPtrStreamsGroupDescribeRequest(), kmsg.NewPtrStreamsGroupHeartbeatRequest()
	describe.Groups = []string{group}
	described, err := describe.RequestWith(t.Context(), client.SeedBrokers()[0])
	require.NoError(t, err)
	leave.Group, leave.MemberID, leave.MemberEpoch = group, described.Groups[0].Members[0].MemberID, -1
	left, err := leave.RequestWith(t.Context(), client.SeedBrokers()[0])
	require.NoError(t, err)
	require.Zero(t, left.ErrorCode)
	s.Produce(t, input, 0, kafkatest.Records{Count: 2, Value: []byte("hang")})
	_, stdout, _ := s.kafkalag(t, "peek", group, "--topic", input, "--interval", "100ms", "-b", s.Addrs()[0])
	paste(t, stdout)
	s.AwaitCommit(t, group, input, 0, 6)
}
