package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

var errTimeUp = errors.New("the time is up")

func (o *options) waitCommand() *cobra.Command {
	command := o.withSource(&cobra.Command{
		Use:   "wait GROUP",
		Short: "Wait until a group has read all that is in its topics now",
		Long: `Wait until a group has committed all that was in its topics when the wait began. Records that come later do not count,
so this also ends for a healthy group that is never at lag 0. With --timeout, it also waits for a group that has yet to join.

The exit status is 0 once the group has read that far, 1 when the time is up, and 2 on an error.`,
		Example: `  kafkalag wait billing --timeout 10m --bootstrap-server kafka-1:9092 && ./switch-traffic
  kafkalag wait connect-s3 --topic orders --timeout 2h --command-config client.properties`,
		Args: oneGroup, ValidArgsFunction: o.completeGroup,
	}, func(ctx context.Context, s *source, args []string) error { return o.wait(ctx, s, args[0]) })
	command.Flags().Var(&o.timeout, "timeout", "how long to wait; without it, for ever")
	command.Flags().StringSliceVar(&o.topics, "topic", nil, "wait only for this `topic`; it may be repeated")
	return command
}

// A waiter is one run of wait.
type waiter struct {
	source  *source
	name    string
	began   time.Time
	limited bool // it has a timeout, so it can afford to wait for a group that has yet to join
	notes   output

	goal      goal
	reachable bool      // some look has told whether there is such a group
	answered  bool      // some look has found the group
	trouble   error     // of the last look
	json      []byte    // of the last look that counted
	scrapedAt time.Time // of that look

	left    int64
	readAt  time.Time // when the goal was set
	movedAt time.Time // when left last fell
}

func (o *options) wait(ctx context.Context, s *source, name string) error {
	w := &waiter{source: s, name: name, began: time.Now(), limited: o.timeout.Duration > 0, notes: o.stderr, goal: goal{topics: o.topics}}
	if s.cluster != nil {
		if err := s.cluster.checkTopics(ctx, o.topics); err != nil {
			return err
		}
	}
	err := o.lookUntilReached(ctx, w)
	if o.stderr.terminal {
		fmt.Fprint(o.stderr, "\r\x1b[2K")
	}
	switch _, total := w.goal.progress(); {
	case o.json && w.json != nil && (err == nil || errors.Is(err, errTimeUp)):
		fmt.Fprint(o.stdout, printableJSON(w.json))
	case err == nil && total == 0:
		fmt.Fprintf(o.stdout, "%s has nothing left to read.\n", quoted(name))
	case err == nil:
		fmt.Fprintf(o.stdout, "%s has caught up: it read %s in %s.\n", quoted(name), counted(total, "record"), brief(time.Since(w.began)))
	}
	return err
}

func (o *options) lookUntilReached(ctx context.Context, w *waiter) error {
	inTime := ctx
	if o.timeout.Duration > 0 {
		var cancel context.CancelFunc
		inTime, cancel = context.WithTimeout(ctx, o.timeout.Duration)
		defer cancel()
	}
	// The first look is let finish, so that a cluster out of reach is an error however short the timeout.
	for lookCtx := ctx; ; lookCtx = inTime {
		if err := w.look(lookCtx); err != nil || w.goal.reached() {
			return err
		}
		if o.stderr.terminal {
			fmt.Fprint(o.stderr, "\r\x1b[2K\x1b[?7l"+printable(w.progress(time.Now()))+"\x1b[?7h")
		}
		pause := o.interval.Duration
		if deadline, set := inTime.Deadline(); set { // so that the last look is close to the deadline
			pause = min(pause, max(time.Until(deadline)/2, 250*time.Millisecond))
		}
		if sleep(inTime, pause) != nil {
			return fmt.Errorf("%w after %s for %s: %s", errTimeUp, brief(o.timeout.Duration), quoted(w.name), w.shortfall())
		}
	}
}

// look fails on what no waiting would cure. Once Kafka has been read, an outage is waited out.
func (w *waiter) look(ctx context.Context) error {
	w.source.refresh(ctx)
	asked := time.Now()
	body, text, faults, err := w.source.group(ctx, w.name)
	refused, _ := errors.AsType[refusal](err)
	if err == nil && body.Status == lag.GroupMissing { // a receiver reports a group that its config names
		err = fmt.Errorf("%w %q in Kafka", errNoGroup, w.name)
	}
	absent := errors.Is(err, errNoGroup)
	denied := slices.IndexFunc(faults, func(f api.Fault) bool { return f.Reason == lag.Authorization.String() })
	switch {
	case ctx.Err() != nil:
		return nil
	case denied >= 0 && !w.answered:
		return w.source.cannotRead(fmt.Sprintf("all of the group %q", w.name), faults[denied:])
	case absent && w.answered && len(faults) == 0:
		return fmt.Errorf("%s cannot catch up: the group was deleted, or is no longer reported", quoted(w.name))
	case absent && !w.answered && !w.limited:
		return err
	case absent:
		w.reachable, w.trouble = true, err
		return nil
	case err != nil && !w.reachable && !body.Up && refused.status != http.StatusServiceUnavailable:
		return err
	case err != nil:
		w.trouble = err
		return nil
	}
	w.reachable, w.answered, w.trouble = true, true, nil
	// A receiver's scrape that began before we did has not seen all that was there.
	if w.source.cluster == nil && (body.Age+body.Duration).Duration() > asked.Sub(w.began) {
		w.trouble = errors.New("the receiver has made no report since the wait began")
		return nil
	}
	if len(faults) > 0 {
		w.trouble = errors.New(faults[0].String())
	}
	if w.json != nil && body.ScrapedAt.Equal(w.scrapedAt) {
		return nil
	}
	w.json, w.scrapedAt = text, body.ScrapedAt
	if err := w.goal.see(body.Group, len(faults) == 0); err != nil {
		return fmt.Errorf("%s cannot catch up on %w", quoted(w.name), err)
	}
	left, _ := w.goal.progress()
	if w.readAt.IsZero() {
		w.readAt = asked
		w.noteAbsentTopics()
	} else if left < w.left {
		w.movedAt = asked
	}
	w.left = left
	return nil
}

// noteAbsentTopics is for a receiver, which cannot tell a misspelt topic from one that the group has yet to read.
func (w *waiter) noteAbsentTopics() {
	if w.source.cluster != nil {
		return
	}
	for _, topic := range w.goal.absentTopics() {
		fmt.Fprint(w.notes, w.notes.sentence(yellow, "", fmt.Sprintf("The receiver knows of no topic %q that the group reads. Check its name: the wait lasts until there is one.", topic)))
	}
}

func (w *waiter) shortfall() string {
	switch {
	case w.trouble == nil:
		return w.goal.shortfall()
	case w.json == nil:
		return w.trouble.Error()
	default:
		return w.goal.shortfall() + " (" + w.trouble.Error() + ")"
	}
}

// progress is one line. Its estimate goes by the pace up to the last commit, so it does not swing between commits.
func (w *waiter) progress(now time.Time) string {
	left, total := w.goal.progress()
	if w.trouble != nil || left == 0 {
		return fmt.Sprintf("%s: waiting, since %s", quoted(w.name), w.shortfall())
	}
	const width = 20
	done, outlook := float64(total-left)/float64(total), "no commit in "+brief(now.Sub(w.readAt))
	if !w.movedAt.IsZero() && done > 0 {
		taken, still := w.movedAt.Sub(w.readAt), now.Sub(w.movedAt)
		outlook = "no commit in " + brief(still)
		if togo := time.Duration(float64(taken)*(1-done)/done) - still; togo > 0 && still <= 2*taken {
			outlook = "about " + brief(max(togo, time.Second)) + " to go"
		}
	}
	bar := strings.Repeat("#", int(done*width)) + strings.Repeat("-", width-int(done*width))
	return fmt.Sprintf("%s [%s] %d%%, %s left, %s", quoted(w.name), bar, int(done*100), counted(left, "record"), outlook)
}
