package main

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func (o *options) withWatch(command *cobra.Command) *cobra.Command {
	flags := command.Flags()
	flags.BoolVarP(&o.watch, "watch", "w", false, "keep looking, which tells stuck from slow: on a terminal until Ctrl-C, and otherwise until it can tell")
	flags.Var(&o.stallAfter, "stall-after", "how long a commit may stand still before it is stuck (default "+brief(config.DefaultStallAfter)+")")
	flags.Var(&o.delayTarget, "delay-target", "how long a record may wait before its group is behind (default "+brief(config.DefaultDelayTarget)+")")
	flags.Var(&o.timeout, "timeout", "how long one look may take (default "+brief(defaultLookTimeout)+")")
	return command
}

// verdicts say which of them there has been time for.
type verdicts struct {
	statuses  bool
	incidents bool // only a receiver has watched long enough to know what is usual for a group
	early     bool // a partition that is stuck may still be ok or behind
}

// statusCell does not call a partition with unread records ok before a stall could have shown.
func (v verdicts) statusCell(status lag.Status, unread *int64) cell {
	if v.early && status == lag.OK && (unread == nil || *unread > 0) {
		return cell{"watching", faint}
	}
	return statusCell(status)
}

// A view is what a command made of one look.
type view struct {
	report api.Report
	groups []api.Group
	faults []api.Fault
	json   []byte
	text   func(output) string
}

// show prints one view, or with --watch a series of them.
func (o *options) show(ctx context.Context, s *source, render func(verdicts) (view, error)) error {
	look := func() (view, verdicts, error) {
		v := verdicts{statuses: true, incidents: true}
		if c := s.cluster; c != nil {
			c.settle(ctx)
			v = verdicts{statuses: o.watch, early: !o.watch || !c.told}
		}
		shown, err := render(v)
		return shown, v, err
	}
	shown, v, err := look()
	if err != nil {
		return err
	}
	if o.watch && o.stdout.terminal && !o.json {
		shown, v = o.watchLive(ctx, s, shown, v, look)
		o.print(s, shown, v)
		return nil
	}

	// Off a terminal, a view is printed when a status has changed, and the last one is the verdict.
	for o.print(s, shown, v); o.watch && v.early; {
		if err := sleep(ctx, o.interval.Duration); err != nil {
			return err
		}
		before := shown.statuses()
		if shown, v, err = look(); err != nil {
			return err
		}
		if !v.early || !maps.Equal(before, shown.statuses()) {
			if !o.json {
				fmt.Fprintln(o.stdout)
			}
			o.print(s, shown, v)
		}
	}
	return nil
}

func (v view) statuses() map[string]lag.Status {
	statuses := map[string]lag.Status{}
	for _, g := range v.groups {
		statuses[g.Path] = g.Status
	}
	return statuses
}

func (o *options) print(s *source, shown view, v verdicts) {
	notes := o.notes(o.stderr, s, shown, v)
	if o.json {
		fmt.Fprint(o.stdout, printableJSON(shown.json))
	} else if fmt.Fprint(o.stdout, shown.text(o.stdout)); notes != "" && o.stdout.terminal {
		fmt.Fprintln(o.stdout)
	}
	fmt.Fprint(o.stderr, notes)
}

// mostFaults is how many are spelled out. --json has them all.
const mostFaults = 5

// notes say what a view cannot be trusted for.
func (o *options) notes(to output, s *source, shown view, v verdicts) (text string) {
	note := func(s style, format string, args ...any) { text += to.sentence(s, "", fmt.Sprintf(format, args...)) }
	for _, f := range shown.faults[:min(len(shown.faults), mostFaults)] {
		note(yellow, "Could not read everything: %s.", f)
	}
	if more := len(shown.faults) - mostFaults; more > 0 {
		note(yellow, "kafkalag list --json has %s.", counted(more, "more error"))
	}
	if shown.report.Stale && s.cluster == nil {
		note(red, "This report is stale: the receiver made it %s ago.", brief(shown.report.Age.Duration()))
	}
	if shard := shown.report.Shard; shard.Count > 1 {
		note(faint, "This receiver is shard %d of %d, and has only that shard's groups.", shard.Index, shard.Count)
	}
	switch {
	case v.early && o.watch:
		note(faint, "Watched for %s. A commit that stands still is stuck after %s.", brief(s.cluster.watched()), brief(s.cluster.stallAfter))
	case v.early:
		note(faint, "One look cannot tell stuck from slow. Add --watch, or ask a running receiver with --url.")
	}
	return text
}

// watchLive redraws the screen until it is interrupted, and returns the last view. An error takes the place of the
// numbers, which would otherwise look current.
func (o *options) watchLive(ctx context.Context, s *source, shown view, v verdicts, look func() (view, verdicts, error)) (view, verdicts) {
	const (
		enter = "\x1b[?1049h\x1b[?25l\x1b[?7l" // the other screen, with no cursor, and long lines cut
		leave = "\x1b[?7h\x1b[?25h\x1b[?1049l"
	)
	fmt.Fprint(o.stdout, enter)
	defer fmt.Fprint(o.stdout, leave)
	for {
		head := o.stdout.paint(faint, time.Now().Format(time.TimeOnly)+"  Ctrl-C ends this.") + "\n" + o.notes(o.stdout, s, shown, v)
		screen := o.stdout
		width, height := screen.size()
		if screen.width = width; height > 0 {
			screen.height = max(height-strings.Count(head, "\n")-1, 1)
		}
		lines := strings.Split(strings.TrimSuffix(head+"\n"+shown.text(screen), "\n"), "\n")
		if height > 1 && len(lines) > height {
			lines = append(lines[:height-1], o.stdout.paint(faint, "and "+counted(len(lines)-height+1, "more line")))
		}
		for i := range lines {
			lines[i] = cutTo(width, lines[i])
		}
		fmt.Fprint(o.stdout, "\x1b[H\x1b[2K"+strings.Join(lines, "\n\x1b[2K")+"\x1b[J")

		if sleep(ctx, o.interval.Duration) != nil {
			return shown, v
		}
		next, verdicts, err := look()
		if ctx.Err() != nil {
			return shown, v
		}
		if shown, v = next, verdicts; err != nil {
			shown = view{text: func(to output) string { return to.sentence(red, "", err.Error()) }}
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
