package e2e

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const commandBinary = root + "_build/kafkalag"

func requireCommandShowsLag(user shell, binary string) {
	name := kafkatest.Prefix() + "orders"
	stageLag(user.T, name, name, 42)
	require.Regexp(user, `(?m)^`+name+` +0 +58 +100 +42 `, user.run(binary, "describe", name, "--bootstrap-server", kafka.Addrs()[0]))
}

func TestGoInstallTakesTheCommandAndNotTheCollector(t *testing.T) {
	t.Parallel()
	user := stranger(t)
	user.env = append(user.env, "GOBIN="+user.dir)
	const install = "go install " + modulePath + "/cmd/kafkalag@main"
	require.Contains(t, readFile(t, root+"README.md"), install)

	user.run(strings.Fields(install)...)

	assert.NotRegexp(t, `collector/(pdata|service|otelcol|exporter|receiver|component)|grpc`, user.run("go", "version", "-m", "kafkalag"))
	assert.Regexp(t, `^kafkalag version v\d`, user.run("./kafkalag", "--version"))
	requireCommandShowsLag(user, "./kafkalag")
}

func TestTheManualsWaysToProtectThePageWork(t *testing.T) {
	t.Parallel()
	const secret = "hunter2"
	group := kafkatest.Prefix() + "orders"
	stageLag(t, group, group, 42)

	issuer := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	t.Cleanup(issuer.Close)
	key, err := x509.MarshalPKCS8PrivateKey(issuer.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	hash, err := bcrypt.GenerateFromPassword([]byte(secret), bcrypt.MinCost)
	require.NoError(t, err)
	files := shell{T: t, dir: t.TempDir()}
	files.write("server.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})))
	files.write("server.key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	files.write("htpasswd", "me:"+strings.Replace(string(hash), "$2a$", "$2y$", 1)+"\n") // as htpasswd -B marks it

	for authenticator, c := range map[string]struct{ user, variable, challenge string }{
		"basicauth":       {user: "me:SECRET@", challenge: "^Basic realm="},
		"bearertokenauth": {variable: "SECRET", challenge: "^$"},
	} {
		t.Run(authenticator, func(t *testing.T) {
			var sample string
			for _, block := range yamlBlock.FindAllStringSubmatch(readFile(t, root+"docs/inspecting.md"), -1) {
				if strings.Contains(block[1], "authenticator: "+authenticator) {
					sample = block[1]
				}
			}
			require.NotEmpty(t, sample)
			addr := freeAddr()
			sample = strings.NewReplacer("0.0.0.0:9099", addr, "/etc/otelcol", files.dir).Replace(sample)
			collector := startCollector(t, "prometheus.yaml", kafka.Addrs(), sample, "KAFKALAG_TOKEN="+secret)
			list := func(with string) (status int, output string) {
				fill := strings.NewReplacer("SECRET", with).Replace
				p := start(t, []string{"SSL_CERT_FILE=" + files.dir + "/server.crt", "KAFKALAG_TOKEN=" + fill(c.variable)},
					commandBinary, "list", "--url", "https://"+fill(c.user)+addr)
				return p.wait(), p.output(t)
			}

			kafkatest.Await(t, func(context.Context) error {
				if status, output := list(secret); status != 0 || !strings.Contains(output, group) {
					return errors.New(output)
				}
				return nil
			})
			status, output := list(secret + "2")
			assert.Equal(t, 2, status)
			assert.Contains(t, output, "wants a login")
			assert.NotContains(t, output+collector.output(t), secret)

			for _, path := range []string{"/", "/api/v1/groups", "/api/v1/groups/" + group} {
				response, err := issuer.Client().Get("https://" + addr + path)
				require.NoError(t, err)
				require.NoError(t, response.Body.Close())
				assert.Equal(t, http.StatusUnauthorized, response.StatusCode)
				assert.Regexp(t, c.challenge, response.Header.Get("WWW-Authenticate"))
			}
		})
	}
}
