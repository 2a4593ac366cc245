// Command kafkalag shows how far Kafka consumer groups are behind, and waits for one to catch up. It asks the brokers
// with the receiver's engine, or asks a running receiver. Either way it reads the bodies of the JSON API.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// The exit statuses. Only wait has the first.
const (
	exitTimeUp      = 1
	exitError       = 2
	exitInterrupted = 130
)

// version is set for an archive. go install leaves it to the module's version.
var version string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], outputTo(os.Stdout), outputTo(os.Stderr))
	stop()
	os.Exit(status)
}

// lastMoments is how long an interrupted command has to give the terminal back. One that is blocked on a pipe never would end.
const lastMoments = time.Second

func run(ctx context.Context, args []string, stdout, stderr output) (status int) {
	ended := make(chan int, 1)
	go func() { ended <- execute(ctx, args, stdout, stderr) }()
	select {
	case status = <-ended:
		return status
	case <-ctx.Done():
	}
	select {
	case status = <-ended:
		return status
	case <-time.After(lastMoments):
		return exitInterrupted
	}
}

func execute(ctx context.Context, args []string, stdout, stderr output) (status int) {
	working, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	stdout.Writer = checkedWriter{stdout.Writer, fail}
	root := newRoot(&options{stdout: stdout, stderr: stderr})
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(working)
	if cause := context.Cause(working); errors.Is(cause, errCannotWrite) {
		err = cause
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case errors.Is(err, errTimeUp):
		status = exitTimeUp
	default:
		status = exitError
	}
	fmt.Fprintln(stderr, "kafkalag:", printable(err.Error()))
	return status
}

var errCannotWrite = errors.New("cannot write the output")

// A checkedWriter fails the whole command at the first write that fails, so no caller has to check.
type checkedWriter struct {
	io.Writer
	fail context.CancelCauseFunc
}

func (w checkedWriter) Write(text []byte) (int, error) {
	n, err := w.Writer.Write(text)
	if err != nil {
		w.fail(fmt.Errorf("%w: %w", errCannotWrite, err))
	}
	return n, err
}

func newRoot(o *options) *cobra.Command {
	root := &cobra.Command{
		Use:   "kafkalag",
		Short: "Show how far Kafka consumer groups are behind, in records and in time",
		Long: `kafkalag shows how far Kafka consumer groups are behind, in records and in time.
It asks the brokers, and needs only Describe rights; or it asks a running kafka_lag receiver.`,
		Example: `  kafkalag list --bootstrap-server kafka-1:9092
  kafkalag describe billing --command-config client.properties
  kafkalag list --url http://localhost:9099
  kafkalag report --url http://localhost:9099
  kafkalag wait billing --timeout 10m --bootstrap-server kafka-1:9092`,
		Version: version, SilenceErrors: true, SilenceUsage: true,
		Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2,
		RunE: func(root *cobra.Command, args []string) error {
			if len(args) == 0 {
				return root.Help()
			}
			meant := root.SuggestionsFor(args[0])
			if len(meant) == 0 {
				meant = []string{"list", "describe", "peek", "wait", "topics", "events", "report", "replay"}
			}
			return fmt.Errorf("%q is not a command: write %s", args[0], strings.Join(meant, " or "))
		},
	}
	if info, known := debug.ReadBuildInfo(); known && version == "" {
		root.Version = info.Main.Version
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w: see %s --help", err, command.CommandPath())
	})
	root.AddCommand(o.listCommand(), o.describeCommand(), o.peekCommand(), o.waitCommand(), o.topicsCommand(), o.eventsCommand(), o.reportCommand(), o.replayCommand())
	return root
}
