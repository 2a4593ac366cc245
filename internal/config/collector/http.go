package collector

import (
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/collector/config/confighttp"
	"go.opentelemetry.io/collector/config/confignet"
	"go.opentelemetry.io/collector/config/configoptional"
	"go.opentelemetry.io/collector/confmap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
)

const (
	defaultEndpoint        = "localhost:9099"
	defaultMetricsEndpoint = "localhost:8889"
)

// defaultServer is off until the key is written, with or without a value.
func defaultServer(endpoint string) configoptional.Optional[confighttp.ServerConfig] {
	server := confighttp.NewDefaultServerConfig()
	server.NetAddr.Endpoint = endpoint
	server.ReadHeaderTimeout = 10 * time.Second // a connection that says nothing takes one of a limited number
	return configoptional.Default(server)
}

// checkServerShape refuses what the decoder would either explain badly or take to mean "no protection".
func checkServerShape(conf *confmap.Conf, block, endpoint string) []error {
	var errs []error
	switch conf.Get(block).(type) {
	case nil, map[string]any:
	default:
		errs = append(errs, fmt.Errorf("%s is not a block: write %[1]s: {endpoint: %s} to serve, or %[1]s: {enabled: false} not to", block, endpoint))
	}
	if port, bare := conf.Get(block + "::endpoint").(int); bare {
		errs = append(errs, fmt.Errorf("%s.endpoint: %d is only a port: write localhost:%[2]d, or 0.0.0.0:%[2]d for every interface", block, port))
	}
	for _, key := range []string{"tls", "auth"} {
		if conf.IsSet(block+"::"+key) && conf.Get(block+"::"+key) == nil {
			errs = append(errs, fmt.Errorf("%s.%s has no value: fill it in, or delete it to serve without", block, key))
		}
	}
	return errs
}

func (c *Config) checkHTTP(m *config.Mistakes) {
	if c.ExternalURL != "" {
		if problem := externalURLProblem(c.ExternalURL); problem != "" {
			m.Add("external_url", problem+": write the status page's address as a browser has it, such as https://lag.example.com/")
		} else if !c.HTTP.HasValue() && !c.Prometheus.HasValue() {
			m.Add("external_url", "it is the status page's address, and no page is served: add the key http, or delete it")
		}
	}
	checkServer(m, "http", c.HTTP.Get(), defaultEndpoint)
	checkServer(m, "prometheus", c.Prometheus.Get(), defaultMetricsEndpoint)
}

func checkServer(m *config.Mistakes, block string, server *confighttp.ServerConfig, example string) {
	if server == nil {
		return
	}
	if tls := server.TLS.Get(); tls != nil {
		checkPaths(m, block+".tls", tls.Config)
	}
	switch server.NetAddr.Transport {
	case confignet.TransportTypeTCP, confignet.TransportTypeTCP4, confignet.TransportTypeTCP6:
		if problem := endpointProblem(server.NetAddr.Endpoint); problem != "" {
			m.Add(block+".endpoint", problem+": write host:port, such as "+example)
		}
	case confignet.TransportTypeUnix, confignet.TransportTypeNpipe:
	default:
		m.Add(block+".transport", fmt.Sprintf("%q cannot carry HTTP: write tcp or unix", server.NetAddr.Transport))
	}
}

// externalURLProblem never quotes the address, which may hold a password or a token.
func externalURLProblem(address string) string {
	switch parsed, err := url.Parse(address); {
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return "it is not an http or https URL"
	case parsed.User != nil:
		return "it holds a login before an @, which every alert would show"
	case strings.ContainsAny(address, "?#"):
		return "it has a ? or a #"
	}
	return ""
}

func endpointProblem(endpoint string) string {
	_, port, err := net.SplitHostPort(endpoint)
	switch {
	case endpoint == "": // Go would pick a port on every interface
		return "it is empty"
	case strings.Contains(endpoint, "@"): // not quoted, since it holds a password
		return "it holds a login before an @"
	case strings.Contains(endpoint, "/"):
		return fmt.Sprintf("%q is a URL", endpoint)
	case err != nil:
		return fmt.Sprintf("%q is not an address", endpoint)
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Sprintf("%q has a bad port", endpoint)
	}
	return ""
}
