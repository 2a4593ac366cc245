// Demo is what `make run` starts. It runs the collector against KAFKA_BROKERS or, when that is unset, against an in-process
// cluster with live traffic and a consumer group for most statuses and causes.
//
//	demo COLLECTOR CONFIG
package main

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

//go:embed windows.yaml
var shortWindows string

const servePage = `receivers: {kafka_lag: {http: {endpoint: "${env:STATUS_ENDPOINT}"}}}`

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: demo COLLECTOR CONFIG")
		os.Exit(2)
	}
	// The collector takes SIGHUP for a reload, and would outlive a closed terminal.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if err := run(ctx, os.Args[1], os.Args[2]); err != nil && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, binary, config string) error {
	endpoint := cmp.Or(os.Getenv("METRICS_ENDPOINT"), "127.0.0.1:8889")
	if _, err := vacant(endpoint); err != nil {
		return fmt.Errorf("cannot serve metrics: %w\nStop what holds that port, or choose another: make run METRICS_ENDPOINT=127.0.0.1:9464", err)
	}

	// Without its own metrics the collector needs no second port.
	args := []string{"--config", config, "--set", "service.telemetry.metrics.level=none"}
	if brokers := os.Getenv("KAFKA_BROKERS"); brokers != "" {
		fmt.Printf("\nWatching %s.\n", brokers)
		if os.Getenv("STORAGE_DIR") == "" { // beside the program, and so out of the way in a checkout
			args = append(args, "--config", fmt.Sprintf("yaml:extensions::file_storage::directory: %q", filepath.Dir(binary)))
		}
		return collect(ctx, binary, args, brokers, endpoint)
	}

	cluster, err := newCluster(ctx)
	if err != nil {
		return fmt.Errorf("cannot start the demo cluster: %w", err)
	}
	defer cluster.close()
	brokers := strings.Join(cluster.fake.ListenAddrs(), ",")
	fmt.Printf("\nKAFKA_BROKERS is unset, so this is a demo cluster, at %s.\nWithin a minute its groups show:\n\n", brokers)
	for _, g := range groups {
		fmt.Printf("  %-12s %-17s %s\n", g.name, g.shows, g.story)
	}
	fmt.Print("\nAnd its topics:\n\n")
	for _, t := range topics {
		if t.shows != "" {
			fmt.Printf("  %-12s %-17s %s\n", t.name, t.shows, t.story)
		}
	}

	ctx, cancel := context.WithCancel(ctx)
	var traffic sync.WaitGroup
	traffic.Go(func() { cluster.live(ctx) })
	defer traffic.Wait()
	defer cancel()
	return collect(ctx, binary, append(args, "--config", "yaml:"+shortWindows), brokers, endpoint)
}

// collect runs the collector until ctx ends.
func collect(ctx context.Context, binary string, args []string, brokers, endpoint string) error {
	page, err := pageEndpoint()
	if err != nil {
		return err
	}
	fmt.Printf("\nThe status page is at http://%s/\n", page)
	fmt.Printf("Metrics are at http://%[1]s/metrics. Ctrl-C stops everything. Try:\n\n"+
		"  curl -s http://%[1]s/metrics | grep -E '_(status|lag_sum|time_lag_max_seconds)[{]'\n\n", endpoint)

	collector := exec.CommandContext(ctx, binary, append(args, "--config", "yaml:"+servePage)...)
	collector.Env = append(os.Environ(), "KAFKA_BROKERS="+brokers, "METRICS_ENDPOINT="+endpoint, "STATUS_ENDPOINT="+page)
	collector.Stdout, collector.Stderr = os.Stdout, os.Stderr
	collector.Cancel = func() error { return collector.Process.Signal(syscall.SIGTERM) }
	collector.WaitDelay = 10 * time.Second
	if err := collector.Run(); err != nil {
		return fmt.Errorf("the collector failed: %w", err)
	}
	return nil
}
