package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/duration"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/replay"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/saved"
)

// A replayer is the replay command, with its flags.
type replayer struct {
	*options
	prometheus       string
	match, headers   []string
	since, until     timeFlag
	config, receiver string
	save             string

	raisedStallAfter bool // the config's was too short for the history's interval
}

// A timeFlag is a time, or a duration back from now.
type timeFlag struct{ time.Time }

func (t *timeFlag) Type() string   { return "time" }
func (t *timeFlag) String() string { return "" }

func (t *timeFlag) Set(text string) (err error) {
	if back, err := duration.Parse(text); err == nil {
		t.Time = time.Now().Add(-back.Abs())
		return nil
	}
	if t.Time, err = time.Parse(time.DateOnly, text); err == nil {
		return nil
	}
	// A small number is more likely days with no unit than a time in 1970.
	if t.Time, err = replay.ParseTime(text); err != nil || t.Year() == 1970 {
		return errors.New("write a duration back from now, such as 7d, or a time with its zone, such as 2026-03-01T02:00:00Z")
	}
	return nil
}

func (o *options) replayCommand() *cobra.Command {
	r := &replayer{options: o}
	command := &cobra.Command{
		Use:   "replay [FILE]",
		Short: "Show what would have paged, from a recording or from Prometheus",
		Long: `Run the receiver's engine over the past, and show the pages and warnings that it would have had.
The past is what kafka_exporter, kminion, kafka_metrics or kafka_lag left in Prometheus, or a CSV file
with the columns time, group, topic, partition, committed and end. The file - is standard input.`,
		Example: `  kafkalag replay --prometheus http://localhost:9090
  kafkalag replay --prometheus http://localhost:9090 --match 'cluster="prod"' --since 7d
  kafkalag replay offsets.csv --config collector.yaml --save habits.json.gz`,
		Args: r.checkSource,
		RunE: func(command *cobra.Command, args []string) error {
			return r.run(command.Context(), args, command.InOrStdin())
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&r.prometheus, "prometheus", "", "read the history at this `address`; "+tokenVariable+" may hold a bearer token")
	flags.StringArrayVar(&r.match, "match", nil, "only the series with these `labels`, such as cluster=\"prod\"")
	flags.StringArrayVar(&r.headers, "header", nil, "send this `header` to Prometheus, such as 'X-Scope-OrgID: payments'")
	flags.Var(&r.since, "since", "start this long ago, or at this time (default all of a file, and 30d of Prometheus)")
	flags.Var(&r.until, "until", "end this long ago, or at this time")
	flags.StringVar(&r.config, "config", "", "apply the entries, teams and filters of this collector's config `file`")
	flags.StringVar(&r.receiver, "receiver", "", "the `id` of the receiver in it, if it has several")
	flags.StringVar(&r.save, "save", "", "write what was learned to this `file`, for the receiver's habits_file")
	flags.BoolVar(&o.json, "json", false, "print the incidents as JSON")
	return command
}

func (r *replayer) checkSource(command *cobra.Command, args []string) error {
	flags := command.Flags()
	for _, name := range []string{"prometheus", "config", "save"} { // as from an unset variable
		if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	switch {
	case len(args) > 1, (len(args) == 1) == (r.prometheus != ""):
		return errors.New("name one history to replay: a recording's file, - for standard input, or --prometheus URL")
	case r.prometheus == "" && slices.ContainsFunc([]string{"match", "header"}, flags.Changed):
		return errors.New("--match and --header are for --prometheus: to leave out a recording's groups, write group_match in a --config")
	case r.receiver != "" && r.config == "":
		return errors.New("--receiver names a receiver in a config: add --config FILE")
	case !r.since.IsZero() && !r.since.Before(cmp.Or(r.until.Time, r.since.Add(1))):
		return errors.New("--since is not before --until")
	}
	return nil
}

func (r *replayer) run(ctx context.Context, args []string, stdin io.Reader) error {
	keys, err := r.keys(ctx)
	if err != nil {
		return err
	}
	draft, err := r.draftHabits(args)
	if err != nil {
		return err
	}
	if draft != nil {
		defer os.Remove(draft.Name())
		defer draft.Close()
	}
	var h past
	if r.prometheus != "" {
		h, err = r.prometheusHistory(ctx)
	} else {
		h, err = fileHistory(args[0], stdin)
	}
	if err != nil {
		return err
	}
	defer h.close()

	progress := progressLine{output: r.stderr, share: h.share}
	progress.show(time.Time{})
	result, err := replay.Play(ctx, h.recording, replay.Options{
		Since: r.since.Time, Until: r.until.Time, Progress: progress.show,
		Selection: func(interval time.Duration) (lag.Selection, error) { return r.selection(keys, interval) },
	})
	progress.clear()
	if err != nil {
		return h.explain(err)
	}
	if draft != nil {
		if err := r.saveHabits(draft, result); err != nil {
			return fmt.Errorf("--save: %w", err)
		}
	}
	return r.print(result)
}

// keys finds the config's mistakes before a long history is read.
func (r *replayer) keys(ctx context.Context) (config.SelectionConfig, error) {
	if r.config == "" {
		return config.DefaultSelection(), nil
	}
	keys, err := config.Load(ctx, r.config, r.receiver)
	if err != nil {
		return keys, err
	}
	keys.Shard = nil // the habits are for every shard
	if _, err := config.EngineSettings(keys, 0); err != nil {
		return keys, fmt.Errorf("%s: %w", r.config, err)
	}
	return keys, nil
}

// selection lengthens a stall_after that was written for more frequent scrapes than the history has.
func (r *replayer) selection(keys config.SelectionConfig, interval time.Duration) (lag.Selection, error) {
	written := []*time.Duration{keys.StallAfter}
	for _, entry := range keys.Groups {
		written = append(written, entry.StallAfter)
	}
	for _, stallAfter := range written {
		if shortest := config.ShortestStall(interval); stallAfter != nil && *stallAfter < shortest {
			*stallAfter, r.raisedStallAfter = shortest, true
		}
	}
	settings, err := config.EngineSettings(keys, interval)
	return settings.Selection, err
}

// draftHabits makes the file that will take the place of --save, so that a wrong path fails at once, and a replay that
// fails leaves the old habits.
func (r *replayer) draftHabits(args []string) (*os.File, error) {
	if r.save == "" {
		return nil, nil
	}
	if old, err := os.Stat(r.save); err == nil {
		for _, path := range append(args, r.config) {
			if input, err := os.Stat(path); err == nil && os.SameFile(old, input) {
				return nil, fmt.Errorf("--save would overwrite %s: name another file, such as habits.json.gz", path)
			}
		}
		if !old.Mode().IsRegular() {
			return nil, fmt.Errorf("--save: %s is not a file: name one, such as habits.json.gz", r.save)
		}
	}
	draft, err := os.CreateTemp(filepath.Dir(r.save), ".habits-")
	if err != nil {
		return nil, fmt.Errorf("--save: cannot write to %s: %w", filepath.Dir(r.save), errors.Unwrap(err))
	}
	return draft, nil
}

func (r *replayer) saveHabits(draft *os.File, result replay.Result) error {
	habits, err := saved.HabitsOf(result.Learned)
	if err != nil {
		return err
	}
	_, err = draft.Write(habits)
	// The collector most often runs as another user.
	if err = errors.Join(err, draft.Chmod(0o644), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), r.save)
}
