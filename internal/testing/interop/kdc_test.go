package interop

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const realm = "LAG.TEST"

// A kdc is MIT's, on loopback. It knows the brokers, another service, monitor by keytab, and typist by password.
type kdc struct{ dir string }

const krb5Conf = `[libdefaults]
  default_realm = %[1]s
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  udp_preference_limit = 1
[realms]
  %[1]s = {
    kdc = %[2]s
  }
`

const kdcConf = `[kdcdefaults]
  kdc_listen = %[2]s
  kdc_tcp_listen = %[2]s
[realms]
  %[1]s = {
    database_name = %[3]s/principals
    key_stash_file = %[3]s/stash
    max_life = 10s
  }
[logging]
  default = FILE:%[3]s/kdc.log
`

func startKDC(t *testing.T, dir string) kdc {
	t.Helper()
	k, address := kdc{dir}, closedAddress(t)
	write(t, dir, "krb5.conf", fmt.Sprintf(krb5Conf, realm, address))
	write(t, dir, "kdc.conf", fmt.Sprintf(kdcConf, realm, address, dir))
	k.run(t, "kdb5_util", "create", "-s", "-P", "master")
	k.run(t, "kadmin.local", "addprinc", "+requires_preauth", "-pw", secret, "typist")
	for principal, keytab := range map[string]string{"monitor": "monitor", "kafka/127.0.0.1": "kafka", "kafka/" + relayHost: "kafka", "other/127.0.0.1": "other"} {
		k.run(t, "kadmin.local", "addprinc", "+requires_preauth", "-randkey", principal)
		k.run(t, "kadmin.local", "ktadd", "-k", k.path(keytab+".keytab"), principal)
	}

	// The shell's input ends when the test binary does, however that ends.
	server := k.command("sh", "-c", "/usr/sbin/krb5kdc -n & read -r _; kill $!; wait")
	input, err := server.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	atExit = append(atExit, server.Wait, input.Close)
	kafkatest.Await(t, func(context.Context) error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	return k
}

func (k kdc) path(name string) string { return filepath.Join(k.dir, name) }

func (k kdc) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(name, args...)
	command.Env = append(os.Environ(), "KRB5_CONFIG="+k.path("krb5.conf"), "KRB5_KDC_PROFILE="+k.path("kdc.conf"))
	return command
}

func (k kdc) run(t *testing.T, tool string, args ...string) {
	t.Helper()
	output, err := k.command("/usr/sbin/"+tool, args...).CombinedOutput()
	require.NoError(t, err, "%s, of Debian's krb5-kdc and krb5-admin-server: %s", tool, output)
}

// login returns an auth block with more keys in it.
func (k kdc) login(more string) string {
	return fmt.Sprintf("auth: {kerberos: {config_file: %s, realm: %s, %s}}", k.path("krb5.conf"), realm, more)
}

// tickets counts the tickets that a user was issued for the broker behind the relay.
func (k kdc) tickets(t *testing.T, user string) int {
	t.Helper()
	log, err := os.ReadFile(k.path("kdc.log"))
	require.NoError(t, err)
	return strings.Count(string(log), fmt.Sprintf("%s@%s for kafka/%s@", user, realm, relayHost))
}
