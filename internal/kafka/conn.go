package kafka

import (
	"context"
	"crypto/tls"
	"net"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
	"github.com/rcrowley/go-metrics"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A conn is one connection to a broker. We open the socket and hand it to sarama, for two reasons: only closing the
// socket interrupts a sarama call, and the requests that sarama lacks go over it as raw frames.
type conn struct {
	socket net.Conn
	stream net.Conn // the socket, or TLS over it
	broker *sarama.Broker

	versions      versions
	formatter     *kmsg.RequestFormatter
	correlationID int32
	endLogins     context.CancelFunc
	used          bool // in this scrape
}

// connect dials, shakes hands and logs in. Its error is a lag.Fault.
func (c *Client) connect(ctx context.Context, address string) (*conn, error) {
	ctx, cancel := context.WithTimeout(ctx, c.settings.DialTimeout)
	defer cancel()
	var dialer net.Dialer
	socket, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, c.dialFault(address, err)
	}

	logins, endLogins := context.WithCancel(context.WithoutCancel(ctx))
	cn := &conn{
		socket: socket, stream: socket, broker: sarama.NewBroker(address),
		formatter: kmsg.NewRequestFormatter(kmsg.FormatterClientID(c.settings.ClientID)), endLogins: endLogins,
		// A newline in the first request makes an HTTP server answer at once, so that it is not taken for a hung broker.
		correlationID: '\n' - 1,
	}
	var greeted atomic.Bool
	_, err = interruptibly(ctx, cn, func(cn *conn) (struct{}, error) {
		if err := c.greet(ctx, cn, address); err != nil {
			return struct{}{}, err
		}
		greeted.Store(true)
		return struct{}{}, c.logIn(logins, cn)
	})
	if err != nil {
		cn.close()
		switch {
		case ctx.Err() == nil:
			return nil, err
		case greeted.Load():
			return nil, c.settings.Login.slowFault()
		default:
			return nil, silenceFault()
		}
	}
	return cn, nil
}

// greet starts TLS if that is configured, and learns which versions the broker speaks.
func (c *Client) greet(ctx context.Context, cn *conn, address string) error {
	var g greeting
	if c.settings.TLS != nil {
		// Loading for each connection is what picks up replaced files.
		config, err := c.settings.TLS.LoadTLSConfig(ctx)
		if err != nil {
			return tlsFilesFault(err)
		}
		if config != nil {
			g.tls = true
			secured := tls.Client(cn.socket, g.watch(config, address))
			if err := secured.HandshakeContext(ctx); err != nil {
				return g.fault(err)
			}
			g.secured, cn.stream = true, secured
		}
	}
	var err error
	if cn.versions, err = cn.askVersions(); err != nil {
		return g.fault(err)
	}
	cn.versions.limitTo(c.settings.ProtocolVersion)
	return nil
}

func (c *Client) logIn(logins context.Context, cn *conn) error {
	config := sarama.NewConfig()
	config.ClientID = c.settings.ClientID
	config.Version, config.ApiVersionsRequest = sarama.MaxVersion, false
	config.MetricRegistry = noMetrics{metrics.NewRegistry()}
	config.Net.Proxy.Enable, config.Net.Proxy.Dialer = true, dialed{cn.stream}
	// The scrape's own deadline ends a wait. sarama insists on having one too.
	config.Net.ReadTimeout, config.Net.WriteTimeout = 24*time.Hour, 24*time.Hour
	tokens := c.settings.Login.configure(logins, config, cn.versions)

	err := cn.broker.Open(config)
	if err == nil {
		_, err = cn.broker.Connected()
	}
	if err != nil {
		return c.settings.Login.fault(err, tokens)
	}
	return nil
}

// close interrupts whatever is under way, and does not wait for it.
func (c *conn) close() {
	c.endLogins()
	_ = c.socket.Close()
	// Close waits for sarama's lock, which a login can hold for as long as a KDC or a token source takes.
	go func() { _ = c.broker.Close() }()
}

// dialed gives sarama a connection that is already open.
type dialed struct{ conn net.Conn }

func (d dialed) Dial(_, _ string) (net.Conn, error) { return d.conn, nil }

// noMetrics keeps sarama from starting the go-metrics ticker, a goroutine that never ends.
type noMetrics struct{ metrics.Registry }

func (noMetrics) GetOrRegister(_ string, constructor any) any {
	switch constructor.(type) {
	case func() metrics.Meter:
		return metrics.NilMeter{}
	case func() metrics.Histogram:
		return metrics.NilHistogram{}
	default:
		return metrics.NilCounter{}
	}
}
