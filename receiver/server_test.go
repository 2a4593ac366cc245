package receiver

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/consumer/consumertest"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/configtest"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// authenticator is a host, and its one extension: it admits one token.
type authenticator struct {
	component.StartFunc
	component.ShutdownFunc
}

func (a authenticator) GetExtensions() map[component.ID]component.Component {
	return map[component.ID]component.Component{component.MustNewID("token"): a}
}

func (authenticator) Authenticate(ctx context.Context, headers map[string][]string) (context.Context, error) {
	if http.Header(headers).Get("Authorization") != "Bearer right" {
		return ctx, errors.New("wrong token")
	}
	return ctx, nil
}

// serve starts a receiver, and returns the address that it logs.
func serve(t *testing.T, yaml string) (stop func(), addr string, err error) {
	t.Helper()
	cfg := configtest.Valid(t, yaml)
	core, logs := observer.New(zap.InfoLevel)
	set := receivertest.NewNopSettings(metadata.Type)
	set.Logger = zap.New(core)
	r, err := NewInstances().CreateMetrics(t.Context(), set, cfg, consumertest.NewNop())
	require.NoError(t, err)
	stop = sync.OnceFunc(func() { assert.NoError(t, r.Shutdown(context.Background())) })
	t.Cleanup(stop)
	err = r.Start(t.Context(), authenticator{})
	for _, entry := range logs.FilterFieldKey("endpoint").All() {
		addr = fmt.Sprint(entry.ContextMap()["endpoint"])
	}
	return stop, addr, err
}

// ask returns the status line and the body, or the error.
func ask(client *http.Client, url, token string) string {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return err.Error()
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := client.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err.Error()
	}
	return response.Status + " " + string(body)
}

func TestAFloodOfRequestsIsAnsweredWithoutKafka(t *testing.T) {
	fake := kafkatest.NewFake(t, "it counts the requests that brokers get")
	fake.CreateTopic(t, "orders", 0)
	fake.Produce(t, "orders", 0, kafkatest.Records{Count: 100})
	fake.Commit(t, "a/b", "orders", 58)
	_, addr, err := serve(t, "{brokers: '"+fake.Addrs()[0]+"', collection_interval: 24h, initial_delay: 0s, http: {endpoint: '127.0.0.1:0'}}")
	require.NoError(t, err)
	group := "http://" + addr + "/api/v1/groups/a%2Fb"
	kafkatest.Await(t, func(context.Context) error {
		if answer := ask(http.DefaultClient, group, ""); answer[:3] != "200" {
			return errors.New(answer)
		}
		return nil
	})

	var asked atomic.Int64
	fake.Intercept(func(kafkatest.Exchange) { asked.Add(1) })
	var flood sync.WaitGroup
	for url, want := range map[string]string{
		"http://" + addr + "/api/v1/groups": `"lag_sum":42`,
		"http://" + addr:                    ">a/b</a>",
		group:                               `"lag":42`,
		group + "/scale":                    "scaling block",
		group + "c":                         "404 Not Found",
	} {
		flood.Go(func() {
			for range 50 {
				assert.Contains(t, ask(http.DefaultClient, url, ""), want)
			}
		})
	}
	flood.Wait()
	assert.Zero(t, asked.Load())
}

func TestTheEndpointTakesTLSAndAnAuthenticator(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate, and a client that trusts it
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	_, addr, err := serve(t, fmt.Sprintf("{initial_delay: 24h, http: {endpoint: '127.0.0.1:0', auth: {authenticator: token}, tls: {cert_pem: %q, key_pem: %q}}}",
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	require.NoError(t, err)

	for _, path := range []string{"/", "/api/v1/groups", "/api/v1/groups/a/scale"} {
		assert.Contains(t, ask(lender.Client(), "https://"+addr+path, "wrong"), "401 Unauthorized")
		assert.Contains(t, ask(lender.Client(), "https://"+addr+path, "right"), "first scrape")
	}
}

func TestStartSaysWhyItCannotServe(t *testing.T) {
	other := httptest.NewServer(nil)
	defer other.Close()
	taken := other.Listener.Addr().String()
	for block, want := range map[string]string{
		"endpoint: '" + taken + "'":                                        "http: cannot serve at " + taken,
		"endpoint: '127.0.0.1:0', auth: {authenticator: nobody}":           `"nobody"`,
		"endpoint: '127.0.0.1:0', tls: {cert_file: no.crt, key_file: key}": "no.crt",
	} {
		_, _, err := serve(t, "{initial_delay: 24h, http: {"+block+"}}")
		assert.ErrorContains(t, err, want)
	}
}

func TestShutdownFreesThePortForAReload(t *testing.T) {
	stop, addr, err := serve(t, "{initial_delay: 24h, http: {endpoint: '127.0.0.1:0'}}")
	require.NoError(t, err)
	stop()

	_, _, err = serve(t, "{initial_delay: 24h, http: {endpoint: '"+addr+"'}}")
	require.NoError(t, err)
	assert.Contains(t, ask(http.DefaultClient, "http://"+addr+"/api/v1/groups", ""), "first scrape")
}

func statusFor(t *testing.T, addr, host, path string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+addr+path, nil)
	require.NoError(t, err)
	request.Host = host
	request.Header.Set("Authorization", "Bearer right")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode
}

func TestOnLoopbackOnlyItsOwnHostNamesAreAnswered(t *testing.T) {
	_, addr, err := serve(t, "{initial_delay: 24h, http: {endpoint: '127.0.0.1:0'}, external_url: 'https://Lag.example.com:8443/kafka'}")
	require.NoError(t, err)
	for _, own := range []string{addr, "localhost", "LOCALHOST.:1", "[::1]:9099", "127.0.0.2", "lag.example.com", "lag.example.com:8443"} {
		assert.Equal(t, http.StatusOK, statusFor(t, addr, own, "/"), own)
	}
	for _, other := range []string{"example.com:9099", "localhost.example.com", "127.0.0.1.example.com", "a.lag.example.com", "192.0.2.1"} {
		for _, path := range []string{"/", "/api/v1/groups", "/api/v1/groups/a/scale"} {
			assert.Equal(t, http.StatusForbidden, statusFor(t, addr, other, path), other)
		}
	}

	_, addr, err = serve(t, "{initial_delay: 24h, http: {endpoint: '127.0.0.1:0', auth: {authenticator: token}}}")
	require.NoError(t, err)
	assert.Equal(t, http.StatusOK, statusFor(t, addr, "example.com", "/"), "with an authenticator")
}

func TestBeyondLoopbackAnyHostNameIsAnswered(t *testing.T) {
	config := confighttp.NewDefaultServerConfig()
	s, response := server{config: &config, handler: http.NotFoundHandler()}, httptest.NewRecorder()
	s.guarded(&net.TCPAddr{IP: net.IPv6unspecified}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://kafka-lag-0.kafka-lag/", nil))
	assert.Equal(t, http.StatusNotFound, response.Code)
}

func TestAConnectionAboveTheLimitWaitsForAnotherToClose(t *testing.T) {
	_, addr, err := serve(t, "{initial_delay: 24h, http: {endpoint: '127.0.0.1:0', read_header_timeout: 1h}}")
	require.NoError(t, err)
	var last net.Conn
	for range maxConnections {
		conn, err := net.Dial("tcp", addr)
		require.NoError(t, err)
		defer conn.Close()
		last = conn
	}
	answered := make(chan string, 1)
	go func() { answered <- ask(http.DefaultClient, "http://"+addr+"/api/v1/groups", "") }()
	assert.Never(t, func() bool { return len(answered) > 0 }, 200*time.Millisecond, 10*time.Millisecond)

	require.NoError(t, last.Close())
	assert.Contains(t, <-answered, "first scrape")
}
