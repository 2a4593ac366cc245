package verdict

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// Names from Kafka are always quoted here, so that none can pass for a part of the sentence.

// summary says in one sentence what is wrong, where, since when, and what shows the cause.
func (h *hearing) summary(f finding, d diagnosis) string {
	kind := f.kind
	if f.instead != "" {
		kind = f.instead
	}
	parts := []string{h.symptom(kind, f.rows, d.row)}
	if f.byKafka && len(f.rows) == 0 {
		parts[0] = "The group is held up by Kafka"
	}
	if d.evidence != "" {
		parts = append(parts, d.evidence)
	}
	sentence := strings.Join(parts, ": ")
	if f.excuse != "" {
		sentence += "; this is no page, because " + f.excuse
	}
	if h.Outage != (Outage{}) {
		sentence += "; " + h.Outage.Sentence
	}
	if h.meanwhile != nil && f.urgent {
		sentence += "; Kafka has trouble of its own meanwhile, on " + some("partition", h.meanwhile)
	}
	return sentence + "."
}

func (h *hearing) symptom(kind lag.Kind, rows []tracker.Row, row tracker.Row) string {
	switch {
	case kind == lag.KindMissing:
		return "Kafka has nothing on this group, though an entry names it"
	case row.Partition == nil:
		return "The group's commits have moved, and it has yet to show that it keeps up"
	}
	backlog := row.Backlog().Or(lag.Backlog{})
	place := fmt.Sprintf("partition %d of %q", row.Index, row.Topic.Name)
	if len(rows) > 1 {
		place += fmt.Sprintf(" (and %d more)", len(rows)-1)
	}
	offset := "with no commit"
	if commit, committed := row.Commit.Get(); committed {
		offset = fmt.Sprintf("at offset %d", commit)
	}

	switch kind {
	case lag.KindDataLost:
		var lost int64
		for _, r := range rows {
			lost += r.Loss.Total()
		}
		return fmt.Sprintf("At least %s lost on %s, where the group now stands %s and the log starts at %d", records(lost), place, offset, backlog.Start)
	case lag.KindStuck, lag.KindBlocked:
		return fmt.Sprintf("The group has stood %s on %s %s, with %s unread", offset, place, h.since(int64(row.Since)), records(backlog.Unread))
	case lag.KindDataAtRisk:
		when := "at any moment"
		if expiry := row.Topic.ExpiryOfOwed.Or(lag.Expiry{}); expiry.In > 0 {
			when = "in " + span(expiry.In)
		}
		return fmt.Sprintf("Retention by %s will reach unread records %s, with the group %s on %s", row.Topic.ExpiryOfOwed.Or(lag.Expiry{}).By, when, offset, place)
	case lag.KindAhead:
		return fmt.Sprintf("The group is %s on %s, where the log ends at %d", offset, place, backlog.End)
	case lag.KindHotPartition:
		return fmt.Sprintf("Most of the topic's lag, %s, is on %s", records(backlog.Unread), place)
	default:
		return fmt.Sprintf("Records wait %s on %s, against a target of %s, and have been late %s",
			span(row.TimeLag.Or(row.Delay)), place, span(row.Topic.DelayTarget), h.since(Since(row)))
	}
}

// Since returns when a partition's trouble began, in Unix seconds.
func Since(row tracker.Row) int64 {
	if row.Late && !row.Stuck() {
		return int64(row.LateSince)
	}
	return int64(row.Since)
}

// actions hold the first thing to do, for each cause.
var actions = map[lag.Cause]string{
	lag.CauseMembersGone:     "Find out why the last owner's process ended, and start the consumer again.",
	lag.CauseRebalanceLoop:   "Look for restarts of the members, or for polls that take longer than max.poll.interval.ms. If they crash, look at the records at or after that offset with kafkalag peek.",
	lag.CausePoisonRecord:    "Read the owner's log, and look at the records at or after that offset with kafkalag peek. Restart the owner once before you think of skipping one.",
	lag.CauseRewindLoop:      "Read the owner's log for the error after which it seeks back, and look at the records at or after its highest offset with kafkalag peek.",
	lag.CauseNotSubscribed:   "Compare the topics that the members subscribe to with those of the last deploy, and look for a misspelt name.",
	lag.CauseUnassigned:      "Restart one member, so that the group rebalances. With auto.offset.reset=latest it will skip the records of a partition that has no commit, so set its offset there first.",
	lag.CauseKafka:           "Leave the consumer as it is. The fault is Kafka's, and the cluster has an incident of its own.",
	lag.CauseOneBroker:       "Restart the client, which no longer fetches from that broker. If that does not help, check the network between them.",
	lag.CauseMemberSlowed:    "Look at that member's host and log, and then restart it.",
	lag.CauseMemberHung:      "Take a thread dump of that member, and then restart it.",
	lag.CauseAllHung:         "Check what the members depend on, such as a database, and read their logs.",
	lag.CauseOpenTransaction: "Restart the producer, or abort its transaction with kafka-transactions. Restarting the consumer will not help.",
	lag.CauseTrafficSurge:    "Add consumers, or find the producer behind the surge.",
	lag.CauseConsumerSlowed:  "Look for a recent deploy or a slow dependency before you add consumers.",
	lag.CauseHotPartition:    "Look for a hot key in that partition. More consumers will not help.",
}

// kindActions hold the first thing to do where the kind says more than the cause.
var kindActions = map[lag.Kind]string{
	lag.KindDataLost:    "Raise the topic's retention to stop the loss, and replay the lost records from their source.",
	lag.KindDataAtRisk:  "Raise the topic's retention to buy time.",
	lag.KindMissing:     "Check that the consumer is deployed, and that its group id matches the entry.",
	lag.KindAhead:       "Stop the group and reset its offsets, or it will skip the records up to its commit.",
	lag.KindUnconfirmed: "Check whether the group should have read these records by now.",
}

// retiredAfter is for how long a group must have done no work before deleting it is safe to advise.
const retiredAfter = 7 * 24 * time.Hour

func (h *hearing) action(f finding, cause lag.Cause) string {
	first, second := kindActions[f.kind], actions[cause]
	switch idle := h.wall.Sub(time.Unix(max(h.AliveAt, h.FirstSeen), 0)); {
	case f.kind == lag.KindAbandoned && idle >= retiredAfter:
		return "It has done no work for over a week. Delete the group if it is retired; if it should run, start it and give it an entry under groups, so that it pages."
	case cause == lag.CauseReplaced:
		return "Check that its successor began where it stopped. Keep the group while you might go back to it."
	case cause == lag.CauseKafka:
		return second
	case f.kind == lag.KindAbandoned:
		return "If it should run, start it and give it an entry under groups, so that it pages."
	case cause == lag.CauseUnknown && f.urgent && h.meanwhile != nil:
		return strings.TrimSpace(first + " If the consumer writes there, wait for Kafka. Otherwise read its log.")
	case first != "" || second != "":
		return strings.TrimSpace(first + " " + second)
	case f.kind == lag.KindStuck:
		return "Check that the consumer runs and commits, and read its log."
	default:
		return "Compare its consume rate with the produce rate. If all partitions are late, add consumers; if one is, look at its owner."
	}
}

// describeOwner follows the words with the partition's present or last owner, or with "unknown".
func describeOwner(row tracker.Row, words string) string {
	if row.LastOwner == nil {
		return words + " (unknown)"
	}
	return fmt.Sprintf("%s %q at %q", words, row.LastOwner.ClientID, row.LastOwner.ClientHost)
}

// clock writes a time in UTC, with its date unless that is today.
func (s *scrape) clock(unix int64) string {
	at := time.Unix(unix, 0).UTC()
	if at.Format(time.DateOnly) == s.wall.UTC().Format(time.DateOnly) {
		return at.Format("15:04:05 UTC")
	}
	return at.Format("2 Jan 15:04 UTC")
}

func records(n int64) string {
	if n == 1 {
		return "1 record"
	}
	return strconv.FormatInt(n, 10) + " records"
}

func rate(perSecond float64) string {
	if perSecond < 10 {
		return strconv.FormatFloat(perSecond, 'g', 2, 64) + " records/s"
	}
	return strconv.FormatFloat(perSecond, 'f', 0, 64) + " records/s"
}

func span(d time.Duration) string {
	if d >= time.Hour {
		d = d.Round(time.Minute)
	}
	return roundUnits.Replace(d.Round(time.Second).String())
}

var roundUnits = strings.NewReplacer("h0m0s", "h", "m0s", "m")
