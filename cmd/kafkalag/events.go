package main

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func (o *options) eventsCommand() *cobra.Command {
	return o.ofReceiver(&cobra.Command{
		Use:   "events",
		Short: "Show what has happened in the last day, the newest last",
		Example: `  kafkalag events --url http://localhost:9099 --since 2h
  kafkalag events --url http://localhost:9099 --group billing --name rebalanced`,
	}, func(ctx context.Context, s *source, query url.Values) error {
		body, text, err := get[api.EventsBody](ctx, s, withQuery(api.EventsPath, query), nil)
		if err == nil {
			o.print(s, view{report: body.Report, json: text, text: func(to output) string { return eventsText(to, body.Events) }}, verdicts{})
		}
		return err
	},
		filter{"group", "group", "only those of this `group`"}, teamFilter,
		filter{"name", "name", "only those with this `name`, such as incident.opened or rebalanced"},
		filter{"since", "since", "only those since this long ago, or this `time`"})
}

func eventsText(o output, newestFirst []lag.Event) string {
	if len(newestFirst) == 0 {
		return "No such event is on record. A receiver keeps them for a day.\n"
	}
	var text strings.Builder
	for _, e := range slices.Backward(newestFirst) {
		s := yellow
		switch {
		case e.Name == lag.IncidentClosed:
			s = green
		case e.Name == lag.Rebalanced:
			s = faint
		case e.Name == lag.RecordsLost, e.Incident != nil && e.Incident.Severity == lag.Page:
			s = red
		}
		text.WriteString(e.At.UTC().Format("2006-01-02 15:04:05 UTC") + "  " + o.paint(s, string(e.Name)) + "  " + o.paint(plain, e.Summary) + "\n")
	}
	return text.String()
}
