// Package conn opens connections to brokers, logs in on them, and says why when it cannot. It knows no question.
package conn

import (
	"context"
	"crypto/tls"
	"net"
	"sync/atomic"
	"time"

	"github.com/IBM/sarama"
	"github.com/rcrowley/go-metrics"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Settings say how to reach a cluster.
type Settings struct {
	Brokers         []string // host:port
	ClientID        string
	DialTimeout     time.Duration
	ProtocolVersion string // empty, or one that CheckProtocolVersion accepts
	TLS             TLS    // nil for plaintext
	Login           Login
	Origin          Origin
}

// TLS gives the config of one new connection, or nil for plaintext.
type TLS interface {
	LoadTLSConfig(context.Context) (*tls.Config, error)
}

// A Conn is one connection to a broker. We open the socket and hand it to sarama, for two reasons: only closing the
// socket interrupts a sarama call, and the requests that sarama lacks go over it as raw frames.
type Conn struct {
	socket net.Conn
	stream net.Conn // the socket, or TLS over it
	Broker *sarama.Broker

	versions      versions
	formatter     *kmsg.RequestFormatter
	correlationID int32
	endLogins     context.CancelFunc
	used          bool // in this scrape
}

// Dial connects, shakes hands and logs in. Its error is a lag.Fault.
func (s Settings) Dial(ctx context.Context, address string) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, s.DialTimeout)
	defer cancel()
	var dialer net.Dialer
	socket, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, s.dialFault(address, err)
	}

	logins, endLogins := context.WithCancel(context.WithoutCancel(ctx))
	cn := &Conn{
		socket: socket, stream: socket, Broker: sarama.NewBroker(address),
		formatter: kmsg.NewRequestFormatter(kmsg.FormatterClientID(s.ClientID)), endLogins: endLogins,
		// A newline in the first request makes an HTTP server answer at once, so that it is not taken for a hung broker.
		correlationID: '\n' - 1,
	}
	var greeted atomic.Bool
	_, err = Run(ctx, cn, func(cn *Conn) (struct{}, error) {
		if err := s.greet(ctx, cn, address); err != nil {
			return struct{}{}, err
		}
		greeted.Store(true)
		return struct{}{}, s.logIn(logins, cn)
	})
	if err != nil {
		cn.Close()
		switch {
		case ctx.Err() == nil:
			return nil, err
		case greeted.Load():
			return nil, s.Login.slowFault(s.Origin)
		default:
			return nil, s.SilenceFault()
		}
	}
	return cn, nil
}

// greet starts TLS if that is configured, and learns which versions the broker speaks.
func (s Settings) greet(ctx context.Context, cn *Conn, address string) error {
	g := greeting{origin: s.Origin}
	if s.TLS != nil {
		// Loading for each connection is what picks up replaced files.
		config, err := s.TLS.LoadTLSConfig(ctx)
		if err != nil {
			return g.filesFault(err)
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
	if cn.versions.ofController() {
		return lag.Fault{
			Reason: lag.Unreachable,
			Cause:  "this port is a KRaft controller's, not a broker's",
			Remedy: s.Origin.KeyOrFlag("in brokers, ", "") + "write the port of a listener that controller.listener.names does not list",
		}
	}
	cn.versions.limitTo(s.ProtocolVersion)
	return nil
}

func (s Settings) logIn(logins context.Context, cn *Conn) error {
	config := sarama.NewConfig()
	config.ClientID = s.ClientID
	config.Version, config.ApiVersionsRequest = sarama.MaxVersion, false
	config.MetricRegistry = noMetrics{metrics.NewRegistry()}
	config.Net.Proxy.Enable, config.Net.Proxy.Dialer = true, dialed{cn.stream}
	// The scrape's own deadline ends a wait. sarama insists on having one too.
	config.Net.ReadTimeout, config.Net.WriteTimeout = 24*time.Hour, 24*time.Hour
	tokens := s.Login.configure(logins, config, cn.versions)

	err := cn.Broker.Open(config)
	if err == nil {
		_, err = cn.Broker.Connected()
	}
	if err != nil {
		return s.Login.fault(err, tokens, s.Origin)
	}
	return nil
}

// Close interrupts whatever is under way, and does not wait for it.
func (c *Conn) Close() {
	c.endLogins()
	_ = c.socket.Close()
	// Close waits for sarama's lock, which a login can hold for as long as a KDC or a token source takes.
	go func() { _ = c.Broker.Close() }()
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
