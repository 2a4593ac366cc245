package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/duration"
)

// options are the flags, and where to write.
type options struct {
	stdout, stderr output

	bootstrapServers   []string
	commandConfig, url string
	json, watch        bool
	uncommitted        string
	topics             []string

	interval, timeout       durationFlag
	stallAfter, delayTarget durationFlag // zero unless written
}

// A durationFlag is written as in the receiver's config.
type durationFlag struct{ time.Duration }

func (d *durationFlag) Type() string { return "duration" }

func (d *durationFlag) String() string {
	if d.Duration == 0 {
		return "0" // which --help takes for no default
	}
	return brief(d.Duration)
}

func (d *durationFlag) Set(text string) (err error) {
	if d.Duration, err = duration.Parse(text); err == nil && d.Duration <= 0 {
		return errors.New("write a duration above zero, such as 30s")
	}
	return err
}

// forKafka are the flags that mean nothing to a receiver, which has its own config.
var forKafka = []string{"bootstrap-server", "command-config", "uncommitted", "stall-after", "delay-target"}

// withSource adds the flags that say whom to ask, and gives the command's work that source.
func (o *options) withSource(command *cobra.Command, work func(context.Context, *source, []string) error) *cobra.Command {
	o.interval.Duration = 2 * time.Second
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&o.bootstrapServers, "bootstrap-server", "b", nil, "ask Kafka at `host:port`; several may be joined by commas")
	flags.StringVar(&o.commandConfig, "command-config", "", "connect and log in as this client.properties `file` says")
	flags.StringVar(&o.url, "url", "", "ask the receiver at this `address` instead; "+tokenVariable+" may hold a bearer token")
	flags.BoolVar(&o.json, "json", false, "print what the JSON API would")
	flags.Var(&o.interval, "interval", "time between looks")
	flags.StringVar(&o.uncommitted, "uncommitted", "earliest", "`where` a partition with no commit is measured from: earliest, latest or ignore")

	command.RunE = func(command *cobra.Command, args []string) error {
		for _, name := range []string{"bootstrap-server", "command-config", "url"} { // an unset variable must not pick another source
			if flag := flags.Lookup(name); flag.Changed && strings.Trim(flag.Value.String(), `[]" `) == "" {
				return fmt.Errorf("--%s is empty", name)
			}
		}
		if i := slices.IndexFunc(forKafka, flags.Changed); i >= 0 && o.url != "" {
			return fmt.Errorf("--%s is for asking Kafka, and --url asks a receiver: keep one", forKafka[i])
		}
		s, err := o.source(args, command.Name() == "wait")
		if err != nil {
			return err
		}
		defer s.close()
		return work(command.Context(), s, args)
	}
	return command
}

// source connects to nothing yet. It reads the named groups, or all if there are none.
func (o *options) source(groups []string, waiting bool) (*source, error) {
	switch {
	case o.url != "":
		return receiverSource(o.url, o.lookTimeout(waiting))
	case len(o.bootstrapServers) > 0 || o.commandConfig != "":
		return o.kafkaSource(groups, waiting)
	default:
		return nil, errors.New("say whom to ask: Kafka, with --bootstrap-server HOST:PORT or --command-config FILE, or a receiver, with --url")
	}
}

const defaultLookTimeout = 30 * time.Second

// lookTimeout is how long one look may take. The timeout of wait is for all its looks together.
func (o *options) lookTimeout(waiting bool) time.Duration {
	switch {
	case o.timeout.Duration == 0:
		return defaultLookTimeout
	case waiting:
		return min(max(o.timeout.Duration, 5*time.Second), defaultLookTimeout)
	default:
		return o.timeout.Duration
	}
}

func oneGroup(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%s takes the name of one group, and was given %d: write %s GROUP", command.Name(), len(args), command.CommandPath())
	}
	return nil
}

// completeGroup offers the groups of the source that the line names so far.
func (o *options) completeGroup(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	o.timeout.Duration = 3 * time.Second
	s, err := o.source(nil, false)
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	defer s.close()
	// The shells' scripts evaluate what they are offered, so only the plainest names are.
	return slices.DeleteFunc(s.names(command.Context()), func(name string) bool {
		return !strings.HasPrefix(name, typed) || !plainName.MatchString(name)
	}), cobra.ShellCompDirectiveNoFileComp
}
