package kafkalagreceiver

import (
	"errors"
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
)

const defaultEndpoint = "localhost:9099"

// defaultHTTP is off until the key is written, with or without a value.
func defaultHTTP() configoptional.Optional[confighttp.ServerConfig] {
	server := confighttp.NewDefaultServerConfig()
	server.NetAddr.Endpoint = defaultEndpoint
	server.ReadHeaderTimeout = 10 * time.Second // a connection that says nothing takes one of a limited number
	return configoptional.Default(server)
}

// checkHTTPShape refuses what the decoder would either explain badly or take to mean "no protection".
func checkHTTPShape(conf *confmap.Conf) []error {
	var errs []error
	switch conf.Get("http").(type) {
	case nil, map[string]any:
	default:
		errs = append(errs, errors.New("http is not a block: write http: {endpoint: "+defaultEndpoint+"} to serve, or http: {enabled: false} not to"))
	}
	if port, bare := conf.Get("http::endpoint").(int); bare {
		errs = append(errs, fmt.Errorf("http.endpoint: %d is only a port: write localhost:%[1]d, or 0.0.0.0:%[1]d for every interface", port))
	}
	for _, key := range []string{"tls", "auth"} {
		if conf.IsSet("http::"+key) && conf.Get("http::"+key) == nil {
			errs = append(errs, fmt.Errorf("http.%s has no value: fill it in, or delete it to serve without", key))
		}
	}
	return errs
}

func (c *Config) checkHTTP(m *mistakes) {
	server := c.HTTP.Get()
	if c.ExternalURL != "" {
		if problem := externalURLProblem(c.ExternalURL); problem != "" {
			m.add("external_url", problem+": write the status page's address as a browser has it, such as https://lag.example.com/")
		} else if server == nil {
			m.add("external_url", "it is the status page's address, and no page is served: add the key http, or delete it")
		}
	}
	if server == nil {
		return
	}
	if tls := server.TLS.Get(); tls != nil {
		m.paths("http.tls", tls.Config)
	}
	switch server.NetAddr.Transport {
	case confignet.TransportTypeTCP, confignet.TransportTypeTCP4, confignet.TransportTypeTCP6:
		if problem := endpointProblem(server.NetAddr.Endpoint); problem != "" {
			m.add("http.endpoint", problem+": write host:port, such as "+defaultEndpoint)
		}
	case confignet.TransportTypeUnix, confignet.TransportTypeNpipe:
	default:
		m.add("http.transport", fmt.Sprintf("%q cannot carry HTTP: write tcp or unix", server.NetAddr.Transport))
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
