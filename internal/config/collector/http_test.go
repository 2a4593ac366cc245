package collector

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHTTPIsOffUntilItsKeyIsWritten(t *testing.T) {
	t.Setenv("ADDRESS", "[::1]:8080")
	const off = "off"
	for yaml, want := range map[string]string{
		`brokers: a:9092`:                            off,
		`http: {enabled: false}`:                     off,
		`http: {enabled: false, endpoint: nonsense}`: off,
		`http:`:                                         "localhost:9099",
		`http: {}`:                                      "localhost:9099",
		`http: {enabled: true}`:                         "localhost:9099",
		`http: {write_timeout: 5s}`:                     "localhost:9099",
		"http:\n  endpoint: :8080":                      ":8080",
		"http:\n  endpoint: ${env:ADDRESS}":             "[::1]:8080",
		`http: {endpoint: "0.0.0.0:8080"}`:              "0.0.0.0:8080",
		`http: {transport: unix, endpoint: /run/lag.s}`: "/run/lag.s",
	} {
		cfg, err := decode(resolve(t, yaml))
		require.NoError(t, err, yaml)
		have := off
		if server := cfg.HTTP.Get(); server != nil {
			have = server.NetAddr.Endpoint
		}
		assert.Equal(t, want, have, yaml)
	}
}

func TestAMistakeInTheHTTPBlockSaysWhatToWrite(t *testing.T) {
	t.Setenv("NOTHING", "")
	t.Setenv("PORT", "8080")
	for yaml, words := range map[string][]string{
		`http: true`:                                                  {"http is not a block", "endpoint: localhost:9099"},
		`http: false`:                                                 {"enabled: false"},
		`http: localhost:9099`:                                        {"http is not a block"},
		`http: {endpoint: 8080}`:                                      {"http.endpoint", "localhost:8080"},
		`http: {endpoint: "${env:PORT}"}`:                             {"http.endpoint", "localhost:8080"},
		"http:\n  endpoint:":                                          {"http.endpoint", "empty"},
		`http: {endpoint: ""}`:                                        {"http.endpoint", "empty"},
		`http: {endpoint: "${env:NOTHING}"}`:                          {"http.endpoint", "empty"},
		`http: {endpoint: localhost}`:                                 {"http.endpoint", `"localhost"`, "host:port"},
		`http: {endpoint: "localhost:"}`:                              {"http.endpoint", "bad port"},
		`http: {endpoint: "localhost:99999"}`:                         {"http.endpoint", "bad port"},
		`http: {endpoint: "http://localhost:9099"}`:                   {"http.endpoint", "URL", "host:port"},
		`http: {endpoint: "me:hunter2@localhost:1"}`:                  {"http.endpoint", "login"},
		`http: {port: 9099}`:                                          {"http", "port"},
		`http: {transport: udp}`:                                      {"http.transport", "udp", "tcp"},
		"http:\n  tls:":                                               {"http.tls has no value"},
		"http:\n  auth:":                                              {"http.auth has no value"},
		`{http: , external_url: lag.example.com}`:                     {"external_url", "https://lag.example.com/"},
		`{http: , external_url: "https://me:hunter2@lag"}`:            {"external_url", "login"},
		`{http: , external_url: "https://lag/?token=hunter2"}`:        {"external_url", "has a ?"},
		`external_url: https://lag.example.com`:                       {"external_url", "add the key http"},
		`http: {tls: {}}`:                                             {"tls", "certificate"},
		`http: {tls: {cert_file: a, key_file: "-----BEGIN hunter2"}}`: {"http.tls.key_file", "key_pem"},
	} {
		_, err := decode(resolve(t, yaml))
		if assert.Error(t, err, yaml) {
			for _, word := range words {
				assert.ErrorContains(t, err, word, yaml)
			}
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}
