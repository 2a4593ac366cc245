package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/shell"
)

// A skip is a record that a group could be moved past.
type skip struct {
	partitionID
	offset int64
	before int64 // offsets between the commit and the record, which would be skipped with it
}

// skipSteps says how to skip the first record that is shown of each partition. A command stands alone on one line, to be pasted.
func (o *options) skipSteps(g api.Group, brokers []string, skips []skip) string {
	out := o.stdout
	if g.Protocol == lag.Share {
		return out.sentence(plain, "", "A share group needs no skipping: its broker sets a record aside once it has been delivered too often.")
	}
	tool, topicFlag := "kafka-consumer-groups.sh", "--topic"
	if g.Protocol == lag.Streams {
		tool, topicFlag = "kafka-streams-groups.sh", "--input-topic"
	}
	command := []string{tool, shell.Option("--bootstrap-server", strings.Join(brokers, ","))}
	if o.commandConfig != "" {
		path, _ := filepath.Abs(o.commandConfig) // Kafka's tools are often run from their own folder
		command = append(command, shell.Option("--command-config", cmp.Or(path, o.commandConfig)))
	}
	command = append(command, shell.Option("--group", g.TrueName()), "--reset-offsets")

	text := out.sentence(bold, "", "Restart the owner once before you skip anything: a consumer that waits for something else looks the same.") +
		out.sentence(plain, "", "A record that is skipped is lost to this group. If you have found one that can never be processed:") +
		out.sentence(plain, "", "1. Stop all of the group's consumers, and check that the commit is still as shown.") +
		out.sentence(plain, "", "2. Run the command for that one record, and no other. With --dry-run in place of --execute, it changes nothing.")
	for _, s := range skips {
		what := fmt.Sprintf("To skip offset %d of %s", s.offset, s.partitionID)
		if s.before > 0 {
			what += fmt.Sprintf(", and with it the %s before it that the group has not committed", counted(s.before, "offset"))
		}
		text += out.sentence(plain, "   ", what+":") +
			fmt.Sprintf("     %s %s --to-offset %d --execute\n", strings.Join(command, " "), shell.Option(topicFlag, fmt.Sprintf("%s:%d", s.topic, s.index)), s.offset+1)
	}
	return text + out.sentence(plain, "   ", "For a later record's command, run peek again with its --topic, --partition, and --from OFFSET.") +
		out.sentence(plain, "", "3. Start the consumers again.")
}
