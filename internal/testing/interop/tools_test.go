package interop

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const (
	streamsGroupsTool = "org.apache.kafka.tools.streams.StreamsGroupCommand"
	shareGroupsTool   = "org.apache.kafka.tools.consumer.group.ShareGroupCommand"
)

// describe returns the table that one of Kafka's tools prints about a group, as each row's cells by heading.
func (s *site) describe(t *testing.T, tool, group, view string) (rows []map[string]string) {
	t.Helper()
	output := kafkatest.Java(t, tool, "--bootstrap-server", s.Addrs()[0], "--describe", "--group", group, view)
	var headings []string
	for line := range strings.Lines(output) {
		switch cells := strings.Fields(line); {
		case len(cells) == 0:
		case cells[0] == "GROUP":
			headings = cells
		case cells[0] == group:
			row := map[string]string{}
			for i := range min(len(cells), len(headings)) {
				row[headings[i]] = cells[i]
			}
			rows = append(rows, row)
		}
	}
	require.NotEmpty(t, rows, output)
	return rows
}

// requireAgreement checks the lags, the state and the number of members that a tool prints. It prints "-" for a
// partition with no commit.
func (s *site) requireAgreement(t *testing.T, got scrape, tool, group, protocol, lagHeading string) {
	t.Helper()
	number := func(cell string) float64 {
		n, err := strconv.ParseFloat(cell, 64)
		require.NoError(t, err)
		return n
	}
	printed := scrape{}
	for _, row := range s.describe(t, tool, group, "--offsets") {
		if row[lagHeading] != "-" {
			printed["lag "+group+" "+row["TOPIC"]+" "+row["PARTITION"]] = number(row[lagHeading])
		}
	}
	require.NotEmpty(t, printed)
	state := s.describe(t, tool, group, "--state")[0]
	printed["state "+group+" "+strings.ToLower(state["STATE"])+" "+protocol] = 1
	printed["members "+group] = number(state["#MEMBERS"])
	got.requireSeries(t, printed)
}
