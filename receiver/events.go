package receiver

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
)

// mdatagen's event builder is of no use here: its records have neither a body nor a severity.

func nameOf(e lag.Event) string {
	if e.OfTopic() {
		return "kafka.topic." + string(e.Name)
	}
	return "kafka.consumer_group." + string(e.Name)
}

// A fact is an attribute of a record, or a field of a line in the log. It has a text or else a number.
type fact struct {
	key, text string
	number    int64
}

// factsOf leaves out what does not apply to the event. No key may be severity, level or status, which Datadog and Loki
// take for the level of the record.
func factsOf(e lag.Event) []fact {
	facts := []fact{
		{key: "group", text: lag.Text(e.Group)}, {key: "team", text: lag.Text(e.Team)}, {key: "topic", text: lag.Text(e.Topic)},
		{key: "records", number: e.Records}, {key: "count", number: e.Count}, {key: "groups", number: e.Groups},
	}
	if i := e.Incident; i != nil {
		if !i.Outage.IsZero() {
			facts = append(facts, fact{key: "outage", text: i.Outage.Format(time.RFC3339)})
		}
		facts = append(facts, fact{key: "kind", text: string(i.Kind)}, fact{key: "incident.severity", number: int64(i.Severity)},
			fact{key: "cause", text: string(i.Cause)}, fact{key: "since", text: i.Since.UTC().Format(time.RFC3339)}, fact{key: "action", text: i.Action})
	}
	return slices.DeleteFunc(facts, func(f fact) bool { return f.text == "" && f.number == 0 })
}

func levelOf(e lag.Event) plog.SeverityNumber {
	switch {
	case e.Name == lag.IncidentClosed, e.Name == lag.Rebalanced:
		return plog.SeverityNumberInfo
	case e.Incident != nil && e.Incident.Severity == lag.Page:
		return plog.SeverityNumberError
	default:
		return plog.SeverityNumberWarn
	}
}

func recordsOf(events []lag.Event, alias, version string, now time.Time) plog.Logs {
	logs := plog.NewLogs()
	scope := logs.ResourceLogs().AppendEmpty().ScopeLogs().AppendEmpty()
	scope.Scope().SetName(metadata.ScopeName)
	scope.Scope().SetVersion(version)
	for _, e := range events {
		record := scope.LogRecords().AppendEmpty()
		record.SetEventName(nameOf(e))
		record.SetTimestamp(pcommon.NewTimestampFromTime(e.At))
		record.SetObservedTimestamp(pcommon.NewTimestampFromTime(now))
		record.SetSeverityNumber(levelOf(e))
		record.SetSeverityText(strings.ToUpper(levelOf(e).String()))
		record.Body().SetStr(e.Summary)
		record.Attributes().PutStr("kafka.cluster.alias", alias)
		record.Attributes().PutStr("event.name", record.EventName()) // many backends do not show the field
		for _, f := range factsOf(e) {
			if f.text != "" {
				record.Attributes().PutStr(f.key, f.text)
			} else {
				record.Attributes().PutInt(f.key, f.number)
			}
		}
	}
	return logs
}

// linesPerScrape bounds the collector's own log. One more line counts the rest.
const linesPerScrape = 20

// logEvents writes incidents, and backlogs that have gone, to the collector's own log, the gravest first.
func logEvents(logger *zap.Logger, events []lag.Event) {
	events = slices.DeleteFunc(slices.Clone(events), func(e lag.Event) bool { return e.Incident == nil && e.Name != lag.Gone })
	slices.SortStableFunc(events, func(a, b lag.Event) int { return cmp.Compare(levelOf(b), levelOf(a)) })
	for _, e := range events[:min(len(events), linesPerScrape)] {
		fields := []zap.Field{zap.String("event", nameOf(e))}
		for _, f := range factsOf(e) {
			if f.text != "" {
				fields = append(fields, zap.String(f.key, f.text))
			} else {
				fields = append(fields, zap.Int64(f.key, f.number))
			}
		}
		level := zapcore.WarnLevel // an error would be the collector's own, and come with a stack trace
		if levelOf(e) == plog.SeverityNumberInfo {
			level = zapcore.InfoLevel
		}
		logger.Log(level, e.Summary, fields...)
	}
	if len(events) > linesPerScrape {
		logger.Warn("More happened in this scrape than is logged here; a logs pipeline gets every incident", countsOf(events[linesPerScrape:])...)
	}
}

func countsOf(events []lag.Event) (fields []zap.Field) {
	counts := map[lag.EventName]int64{}
	for _, e := range events {
		counts[e.Name] += e.Count
	}
	for _, name := range lag.EventNames {
		if counts[name] > 0 {
			fields = append(fields, zap.Int64(string(name), counts[name]))
		}
	}
	return fields
}
