package probe_test

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/probe"
)

const window = time.Minute

var (
	brokers = []string{"127.0.0.1:9092"} // never dialed: an outage stands in for the network
	chat    = map[string][]int32{"chat": {0}}
)

type outage struct {
	cause string
	dials atomic.Int64
}

func (o *outage) Dial(_, _ string) (net.Conn, error) {
	o.dials.Add(1)
	return nil, errors.New(o.cause)
}

func (o *outage) config() *sarama.Config {
	config := sarama.NewConfig()
	config.Net.Proxy.Enable, config.Net.Proxy.Dialer = true, o
	return config
}

func start(t *testing.T, config *sarama.Config, options ...probe.Option) *probe.Probe {
	t.Helper()
	p, err := probe.New(brokers, "indexer", config, append(options, probe.WithStallAfter(window))...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p
}

// pass moves the clock of a synctest bubble.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestBadInputIsNamed(t *testing.T) {
	with := func(change func(*sarama.Config)) *sarama.Config {
		config := sarama.NewConfig()
		change(config)
		return config
	}
	manual := with(func(c *sarama.Config) { c.Consumer.Offsets.AutoCommit.Enable = false })
	for want, c := range map[string]struct {
		brokers []string
		group   string
		config  *sarama.Config
		window  time.Duration
	}{
		"no brokers": {nil, "indexer", sarama.NewConfig(), window},
		"brokers[1] is not of the form host:port": {[]string{"127.0.0.1:1", ""}, "indexer", sarama.NewConfig(), window},
		"brokers[0] is not of the form host:port": {[]string{"kafka://localhost"}, "indexer", sarama.NewConfig(), window},
		"group is empty": {brokers, "", sarama.NewConfig(), window},
		"config is nil":  {brokers, "indexer", nil, window},
		"window of 1s is not above the commit interval of 1s": {brokers, "indexer", sarama.NewConfig(), time.Second},
		"window of 0s is not above 0":                         {brokers, "indexer", manual, 0},
		"Net.SASL.User must not be empty":                     {brokers, "indexer", with(func(c *sarama.Config) { c.Net.SASL.Enable = true }), window},
		"Net.Proxy.Dialer must be set":                        {brokers, "indexer", with(func(c *sarama.Config) { c.Net.Proxy.Enable = true }), window},
	} {
		p, err := probe.New(c.brokers, c.group, c.config, probe.WithStallAfter(c.window))
		assert.ErrorContains(t, err, want)
		assert.Nil(t, p)
	}
}

func TestWithNoPartitionsItIsLiveAndAsksNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var kafka outage
		p := start(t, kafka.config())
		p.Revoke(chat)
		pass(time.Hour)
		assert.NoError(t, p.Check(t.Context()))
		assert.Zero(t, kafka.dials.Load())
	})
}

func TestTheResponseIsTheVerdict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := start(t, (&outage{cause: "unplugged"}).config())
		expect := func(code int, body string) {
			t.Helper()
			w := httptest.NewRecorder()
			p.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/livez", nil))
			assert.Equal(t, code, w.Code)
			assert.Equal(t, body, w.Body.String())
			assert.Equal(t, "text/plain; charset=utf-8", w.Header().Get("Content-Type"))
			assert.Equal(t, code == http.StatusOK, p.Check(t.Context()) == nil)
		}
		p.Assign(map[string][]int32{"<b>": {10, 2}})
		pass(window)
		expect(http.StatusOK, "ok\n")

		pass(window / 10)
		const reason = ": its committed offset could not be read for 1m5.8s (offsets unknown): broker 127.0.0.1:9092: unplugged\n"
		expect(http.StatusServiceUnavailable, "partition <b>/2"+reason+"partition <b>/10"+reason)

		p.Revoke(map[string][]int32{"<b>": {10, 2}})
		expect(http.StatusOK, "ok\n")

		require.NoError(t, io.Closer(p).Close())
		expect(http.StatusServiceUnavailable, "the probe is closed\n")
	})
}

func TestReadErrorsCanBeIgnored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := start(t, new(outage).config(), probe.WithIgnoreReadErrors())
		p.Assign(chat)
		pass(10 * window)
		assert.NoError(t, p.Check(t.Context()))
	})
}

func TestLoadFollowsTheWindowAndNotTheRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked, unasked outage
		p := start(t, asked.config())
		p.Assign(chat)
		start(t, unasked.config()).Assign(chat)
		for range 6000 {
			assert.NoError(t, p.Check(t.Context()))
			pass(window / 6000)
		}
		assert.EqualValues(t, 11, asked.dials.Load(), "ten polls, and one for the assignment")
		assert.Equal(t, unasked.dials.Load(), asked.dials.Load())
	})
}

func TestAPasswordIsNotShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := (&outage{cause: "cannot prepare s3cret"}).config()
		config.Net.SASL.Enable, config.Net.SASL.User, config.Net.SASL.Password = true, "indexer", "s3cret"
		p := start(t, config)
		p.Assign(chat)
		pass(2 * window)
		assert.ErrorContains(t, p.Check(t.Context()), "cannot prepare [password]")
		assert.Empty(t, config.Net.SASL.Mechanism, "sarama fills this in when it validates a config")
	})
}
