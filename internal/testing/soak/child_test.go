package soak

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.uber.org/zap"

	"github.com/kafkalagreceiver/kafkalagreceiver"
)

// With this variable set, the test binary is the receiver, so that its resources are not mixed with the clients'.
const brokersVariable = "SOAK_RECEIVER_BROKERS"

func TestMain(m *testing.M) {
	brokers := os.Getenv(brokersVariable)
	if brokers == "" {
		m.Run()
	} else if err := runReceiver(strings.Split(brokers, ",")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runReceiver writes each scrape to standard output, until standard input ends.
func runReceiver(brokers []string) error {
	factory := kafkalagreceiver.NewFactory()
	config := factory.CreateDefaultConfig().(*kafkalagreceiver.Config)
	config.Brokers, config.CollectionInterval = brokers, interval
	config.DelayTarget, config.StallAfter = new(delayTarget), new(stallAfter)
	config.Metrics.KafkaConsumerGroupOffset.Enabled = true

	output := json.NewEncoder(os.Stdout)
	sink, err := consumer.NewMetrics(func(_ context.Context, metrics pmetric.Metrics) (err error) {
		if metrics.DataPointCount() == 0 { // interrupted by the shutdown
			return nil
		}
		s := readScrape(metrics, time.Now())
		if s.Held, err = heldResources(); err != nil {
			return err
		}
		return output.Encode(s)
	})
	if err != nil {
		return err
	}
	ctx, settings := context.Background(), receivertest.NewNopSettings(factory.Type())
	if settings.Logger, err = zap.NewDevelopment(zap.WithCaller(false), zap.AddStacktrace(zap.PanicLevel)); err != nil {
		return err
	}
	receiver, err := factory.CreateMetrics(ctx, settings, config, sink)
	if err != nil {
		return err
	}
	if err := receiver.Start(ctx, componenttest.NewNopHost()); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, os.Stdin)
	return errors.Join(err, receiver.Shutdown(ctx))
}

type resources struct{ Goroutines, Sockets, HeapKiB int }

func heldResources() (resources, error) {
	held := resources{Goroutines: runtime.NumGoroutine()}
	// Before the collection, which would close a leaked socket.
	files, err := os.ReadDir("/dev/fd")
	for _, file := range files {
		if info, err := os.Stat("/dev/fd/" + file.Name()); err == nil && info.Mode().Type() == fs.ModeSocket {
			held.Sockets++
		}
	}
	runtime.GC()
	runtime.GC() // a sync.Pool outlasts one
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	held.HeapKiB = int(memory.HeapAlloc / 1024)
	return held, err
}

// A child is the receiver's process.
type child struct {
	stop func()

	mu      sync.Mutex
	scrapes []scrape
}

func startChild(t *testing.T, brokers []string) *child {
	binary, err := os.Executable()
	require.NoError(t, err)
	process := exec.Command(binary)
	process.Env, process.Stderr = append(os.Environ(), brokersVariable+"="+strings.Join(brokers, ",")), t.Output()
	input, err := process.StdinPipe()
	require.NoError(t, err)
	output, err := process.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start())

	c := &child{}
	var reading sync.WaitGroup
	reading.Go(func() {
		for decoder := json.NewDecoder(output); decoder.More(); {
			var s scrape
			if !assert.NoError(t, decoder.Decode(&s)) {
				return
			}
			c.mu.Lock()
			c.scrapes = append(c.scrapes, s)
			c.mu.Unlock()
		}
	})
	c.stop = sync.OnceFunc(func() {
		assert.NoError(t, input.Close())
		reading.Wait()
		assert.NoError(t, process.Wait())
	})
	t.Cleanup(c.stop)
	return c
}

// within returns the scrapes that ran wholly inside a period.
func (c *child) within(p period) (scrapes []scrape) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.scrapes {
		if s.Began.After(p.Began) && s.Ended.Before(p.Ended) {
			scrapes = append(scrapes, s)
		}
	}
	return scrapes
}
