package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// peekOptions are the flags of peek.
type peekOptions struct {
	topic          string
	partition      int
	from           int64
	records, bytes int
	value          bool

	oneIndex, fromSet bool // --partition and --from were written
}

func (o *options) peekCommand() *cobra.Command {
	var p peekOptions
	command := o.withSource(&cobra.Command{
		Use:   "peek GROUP",
		Short: "Show the first unread records of a group's partitions in trouble",
		Long: fmt.Sprintf(`Show the first unread records of each partition whose commit stands still, or whose records are late: offset, time, key,
size and headers. It reads them with your own login, which needs Read on the topic. It leaves out transaction markers
and aborted records, and refuses a batch that unpacks to over %d MiB.

It prints the steps to skip a record, and never takes them: it neither joins the group nor commits.`, kafka.LargestUnpacked>>20),
		Example: `  kafkalag peek billing --bootstrap-server kafka-1:9092
  kafkalag peek billing --topic orders --partition 3 --from 1207 --records 1 --value --command-config client.properties`,
		Args: oneGroup, ValidArgsFunction: o.completeGroup,
		PreRunE: func(command *cobra.Command, _ []string) error {
			p.oneIndex, p.fromSet = command.Flags().Changed("partition"), command.Flags().Changed("from")
			return p.check(o)
		},
	}, func(ctx context.Context, s *source, args []string) error { return o.peek(ctx, s, args[0], p) })
	flags := command.Flags()
	flags.Lookup("url").Hidden, flags.Lookup("json").Hidden = true, true
	flags.BoolVar(&p.value, "value", false, "show the values too")
	flags.IntVar(&p.records, "records", 100, "how many records to show of each partition")
	flags.IntVar(&p.bytes, "bytes", 1024, "where to cut a key, a value, and a record's headers")
	flags.StringVar(&p.topic, "topic", "", "look only at this `topic`")
	flags.IntVar(&p.partition, "partition", 0, "show the partition with this `number`, in trouble or not")
	flags.Int64Var(&p.from, "from", 0, "start at this `offset` of the one partition, and not at the commit")
	flags.Var(&o.timeout, "timeout", "how long one look, or one partition, may take (default "+brief(defaultLookTimeout)+")")
	return command
}

func (p peekOptions) check(o *options) error {
	switch {
	case o.url != "" || o.bootstrapServers == nil && o.commandConfig == "":
		return errors.New("peek reads with your own login, since a receiver never holds a record: write --bootstrap-server HOST:PORT or --command-config FILE, and no --url")
	case o.json:
		return errors.New("peek has no --json: its output is for a person to read")
	case p.records < 1 || p.bytes < 1:
		return errors.New("--records and --bytes take a number above zero")
	case p.fromSet && (!p.oneIndex || p.from < 0):
		return errors.New("--from takes an offset of one partition: write 0 or more, and add --partition")
	default:
		return nil
	}
}

func (o *options) peek(ctx context.Context, s *source, name string, p peekOptions) error {
	g, suspects, faults, err := o.findSuspects(ctx, s, name, p)
	if err != nil {
		return err
	}
	var (
		failures []string
		skips    []skip
	)
	for _, suspect := range suspects {
		from := suspect.resumesAt()
		if p.fromSet {
			from = p.from
		}
		shown, fault := p.read(ctx, s.cluster, suspect, from)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if f, failed := fault.Get(); failed {
			f.Subject = lag.Subject{}
			failures = append(failures, fmt.Sprintf("%s: %s; %s", suspect.id(), f.Error(), f.Remedy))
		}
		if len(shown.rows) > 0 || !fault.IsKnown() {
			fmt.Fprintln(o.stdout, shown.text(o.stdout, p))
		}
		if len(shown.rows) > 0 && !suspect.moves && shown.rows[0].offset >= suspect.resumesAt() {
			skips = append(skips, skip{suspect.id(), shown.rows[0].offset, from - suspect.resumesAt()})
		}
	}
	for _, f := range faults {
		failures = append(failures, "all of the group: "+f.String())
	}
	switch {
	case len(skips) > 0:
		fmt.Fprint(o.stdout, o.skipSteps(g, s.cluster.brokers, skips))
	case len(suspects) == 0 && len(failures) == 0:
		fmt.Fprintf(o.stdout, "No partition of %s is in trouble: each is read to its end, or its commit moves. --partition shows one all the same.\n", quoted(name))
	}
	if len(failures) == 0 {
		return nil
	}
	if more := len(failures) - 1; more > 0 {
		failures[0] += " (and " + counted(more, "more error") + ")"
	}
	return errors.New("cannot read " + failures[0])
}
