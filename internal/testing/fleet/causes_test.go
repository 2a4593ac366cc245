package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// advice is a part of what a delivered page must advise.
var advice = map[lag.Cause]string{
	lag.CauseAllHung: "such as a database", lag.CauseMemberHung: "thread dump", lag.CauseMembersGone: "start it again", lag.CauseRebalanceLoop: "restarts of the members",
	lag.CausePoisonRecord: "kafkalag peek", lag.CauseOneBroker: "Restart the client", lag.CauseMemberSlowed: "One member is slow",
	lag.CauseUnknown: "wait for Kafka", // only the service that writes to the offline partition may have it
}

// findings are all that went against the situations.
type findings []string

func (f *findings) unless(holds bool, format string, args ...any) {
	if !holds {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
}

// judge returns the table of the manual. Each cause that a group was given in any scrape counts once.
func (w *witness) judge(cases []situation) (table string, found findings) {
	w.mu.Lock()
	defer w.mu.Unlock()
	lines := []string{"| fault | groups | severity | causes shown | right | `unknown` | wrong |", "|---|---|---|---|---|---|---|"}
	var allRight, all int
	for _, c := range cases {
		var (
			right, unknown, wrong int
			highest               lag.Severity
			shown                 []string
		)
		for _, group := range c.groups {
			causes, severity := w.checkGroup(&found, c, group)
			for _, cause := range causes {
				switch shown = append(shown, "`"+string(cause)+"`"); {
				case slices.Contains(c.right, cause):
					right++
				case cause == lag.CauseUnknown:
					unknown++
				default:
					wrong++
					found.unless(false, "%s: %s is wrong", group, cause)
				}
			}
			highest = max(highest, severity)
			w.checkPages(&found, c, group)
		}
		slices.Sort(shown)
		allRight, all = allRight+right, all+right+unknown+wrong
		lines = append(lines, fmt.Sprintf("| %s | %d | %d | %s | %d | %d | %d |", c.what, len(c.groups), highest, strings.Join(slices.Compact(shown), ", "), right, unknown, wrong))
	}
	found.unless(10*allRight >= 9*all, "only %d of %d causes are right", allRight, all)
	w.checkShared(&found)
	return fmt.Sprintf("%s\n\n%d of %d causes are right. The pagers got %d notifications.\n", strings.Join(lines, "\n"), allRight, all, len(w.pages)), found
}

// checkGroup wants one incident, which begins after the fault and has ended.
func (w *witness) checkGroup(found *findings, c situation, group string) (causes []lag.Cause, highest lag.Severity) {
	said := w.said[group]
	if len(said) == 0 {
		found.unless(len(c.right) == 0, "%s: no incident", group)
		return nil, lag.Fine
	}
	for _, is := range said {
		if highest = max(highest, is.Severity); !slices.Contains(causes, is.Cause) {
			causes = append(causes, is.Cause)
		}
	}
	first, last := said[0], said[len(said)-1]
	found.unless(len(c.right) > 0 && first.Since.Sub(w.began) > c.from, "%s: an incident while healthy: %s", group, first.Summary)
	found.unless(first.Since.Equal(last.Since), "%s: a second incident: %s", group, last.Summary)
	found.unless(c.pages == (highest == lag.Page), "%s: severity %d", group, highest)
	found.unless(slices.ContainsFunc(said, func(is lag.Incident) bool { return strings.Contains(is.Summary, c.says) }), "%s: never says %s", group, c.says)
	found.unless(!slices.ContainsFunc(said, func(is lag.Incident) bool {
		named := c.poison != "" && strings.Contains(is.Summary, c.poison) && strings.Contains(is.Summary, "at or after")
		return is.Cause == lag.CausePoisonRecord && strings.Contains(is.Summary, " unread") && !named
	}), "%s: poison_record for the wrong place", group)

	told := map[lag.EventName][]lag.Cause{}
	for _, e := range w.events {
		// A warning that becomes the page has not changed its diagnosis.
		if e.Group == group && e.Incident != nil && (e.Name != lag.IncidentChanged || e.At.Sub(e.Incident.Paged) > time.Second) {
			told[e.Name] = append(told[e.Name], e.Incident.Cause)
		}
	}
	found.unless(slices.Equal(told[lag.IncidentClosed], []lag.Cause{last.Cause}), "%s: its incident closed with %v", group, told[lag.IncidentClosed])
	found.unless(!c.steady || len(causes) == 1 && len(told[lag.IncidentOpened]) == 1 && told[lag.IncidentChanged] == nil, "%s: its incident changed: %v, %v", group, causes, told)
	return causes, highest
}

// checkPages wants one alert at the pager for a page, with the diagnosis.
func (w *witness) checkPages(found *findings, c situation, group string) {
	var alerts []alert
	for _, n := range w.pages {
		alerts = append(alerts, slices.DeleteFunc(slices.Clone(n.Alerts), func(a alert) bool { return a.Labels["group"] != group })...)
	}
	found.unless(c.pages && len(alerts) == 1 || !c.pages && len(alerts) == 0, "%s: %d alerts reached a pager", group, len(alerts))
	for _, a := range alerts {
		cause, partitions := lag.Cause(a.Annotations["cause"]), a.Annotations["partitions"]
		found.unless(strings.Contains(partitions, "at offset") || a.Labels["alertname"] != "KafkaConsumerStuck", "%s: no offset in %q", group, partitions)
		found.unless(strings.Contains(partitions, `owner "`+group), "%s: no owner in %q", group, partitions)
		found.unless(strings.Contains(a.Annotations["action"], cmp.Or(advice[cause], "no page")), "%s: %q is no advice for %q", group, a.Annotations["action"], cause)
	}
}

// checkShared wants one notification for each team in the database's outage, and one for the dead broker.
func (w *witness) checkShared(found *findings) {
	told := map[string][]int{}
	for _, n := range w.pages {
		if n.GroupLabels["group"] == "" {
			to := cmp.Or(n.GroupLabels["team"], n.Receiver)
			told[to] = append(told[to], len(n.Alerts))
			found.unless(n.GroupLabels["team"] != "" || n.at > brokerDiesAt, "%s was paged at %s", to, n.at)
		}
	}
	found.unless(maps.EqualFunc(told, map[string][]int{"payments": {5}, "search": {5}, "mail": {5}, "kafka-operators": {2}}, slices.Equal), "the alerts in each shared notification: %v", told)
	for kind, group := range map[lag.Kind]string{lag.KindPartitionsOffline: "ledger-reader", lag.KindTooFewReplicas: "audit-reader"} {
		found.unless(slices.ContainsFunc(w.cluster, func(is lag.ClusterIncident) bool {
			return is.Kind == kind && slices.Equal(is.Brokers, []int32{deadBroker}) && slices.Contains(is.Groups, group)
		}), "no %s names the broker and %s", kind, group)
	}
	found.unless(len(w.last.Incidents) == 0, "the cluster still has %v", w.last.Incidents)
}
