package interop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

var built struct {
	once sync.Once
	path string
}

// kafkalag runs the built command, which must never say a secret.
func (s *site) kafkalag(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	built.once.Do(func() {
		path := filepath.Join(s.dir, "kafkalag")
		output, err := exec.Command("go", "build", "-o", path, "../../../cmd/kafkalag").CombinedOutput()
		require.NoError(t, err, "%s", output)
		built.path = path
	})
	var out, errs strings.Builder
	command := exec.CommandContext(t.Context(), built.path, args...)
	command.Env, command.Stdout, command.Stderr = []string{"KRB5_CONFIG=" + s.kdc.path("krb5.conf")}, &out, &errs
	if err := command.Run(); err != nil {
		require.ErrorAs(t, err, new(*exec.ExitError))
	}
	requireNoSecret(t, out.String()+errs.String())
	return command.ProcessState.ExitCode(), out.String(), errs.String()
}

// outputOf returns what a program prints.
func outputOf(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.Command(program, args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

// javaStores makes a truststore and a keystore with keytool, and returns the lines that name each.
func (s *site) javaStores(t *testing.T, format string) (trust, key string) {
	dir, client := t.TempDir(), s.ca.sign(t, "monitor")
	keytool := func(args ...string) {
		outputOf(t, "keytool", append(args, "-noprompt", "-J-XX:TieredStopAtLevel=1")...)
	}
	exported, err := pkcs12.Modern.Encode(client.key, client.certificate, nil, secret)
	require.NoError(t, err)
	ca := write(t, dir, "ca.crt", s.ca.certificatePEM())
	keytool("-importcert", "-alias", "ca", "-file", ca, "-keystore", dir+"/trust", "-storetype", format, "-storepass", secret)
	keytool("-importkeystore", "-srckeystore", write(t, dir, "exported", string(exported)), "-srcstorepass", secret,
		"-destkeystore", dir+"/key", "-deststoretype", format, "-deststorepass", secret)
	keytool("-importcert", "-alias", "ca", "-file", ca, "-keystore", dir+"/key", "-storepass", secret) // as Kafka's guide does
	const lines = "ssl.%sstore.location=%s/%[1]s\nssl.%[1]sstore.password=%[3]s\nssl.%[1]sstore.type=%[4]s\n"
	return fmt.Sprintf(lines, "trust", dir, secret, format), fmt.Sprintf(lines, "key", dir, secret, format)
}

func jaas(mechanism, module, options string) string {
	return fmt.Sprintf("security.protocol=SASL_SSL\nsasl.mechanism=%s\nsasl.jaas.config=%s required \\\n  %s;\n", mechanism, module, options)
}

const javaModules = "org.apache.kafka.common.security."

// lagsIn returns the lag of each partition of a group's JSON.
func lagsIn(t *testing.T, text string) map[string]string {
	var group struct {
		Topics []struct {
			Partitions []struct{ Partition, Lag int }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(text), &group), text)
	require.Len(t, group.Topics, 1)
	lags := map[string]string{}
	for _, p := range group.Topics[0].Partitions {
		lags[strconv.Itoa(p.Partition)] = strconv.Itoa(p.Lag)
	}
	return lags
}

func TestOnePropertiesFileServesKafkasToolTheCommandAndTheReceiver(t *testing.T) {
	s := sharedSite(t) // not parallel: its JVMs would starve the tests that are timed
	name := kafkatest.Prefix() + "orders"
	s.CreateTopic(t, name, 0, 0)
	s.Produce(t, name, 0, kafkatest.Records{Count: 100})
	s.Produce(t, name, 1, kafkatest.Records{Count: 30})
	s.Commit(t, name, name, 40, 23)
	wanted := map[string]string{"0": "60", "1": "7"}

	jksTrust, jksKey := s.javaStores(t, "JKS")
	p12Trust, p12Key := s.javaStores(t, "PKCS12")
	// Java reads the file as Latin-1, so it takes the password's last letter as an escape.
	scram := jaas("SCRAM-SHA-512", javaModules+"scram.ScramLoginModule", `username="monitor" password=`+strconv.QuoteToASCII(scramPassword))
	plain := jaas("PLAIN", javaModules+"plain.PlainLoginModule", `username="monitor" password="`+secret+`"`)
	noMAC := filepath.Join(t.TempDir(), "cacerts")
	old := filepath.Join(t.TempDir(), "old.crt")
	outputOf(t, "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", old+".key", "-subj", "/CN=old", "-set_serial", "-5", "-out", old)
	for _, ca := range []string{old, filepath.Join(s.dir, "ca.crt")} {
		outputOf(t, "keytool", "-importcert", "-noprompt", "-alias", ca, "-file", ca, "-keystore", noMAC, "-storetype", "PKCS12", "-storepass", "changeit",
			"-J-Dkeystore.pkcs12.macAlgorithm=NONE", "-J-Dkeystore.pkcs12.certProtectionAlgorithm=NONE", "-J-XX:TieredStopAtLevel=1")
	}
	client := s.ca.sign(t, "monitor")
	oldKey := write(t, t.TempDir(), "key.pem", client.certificatePEM()+
		outputOf(t, "openssl", "pkcs8", "-topk8", "-v1", "PBE-SHA1-3DES", "-in", write(t, t.TempDir(), "key", client.keyPEM(t)), "-passout", "pass:"+secret))
	oldStores := "security.protocol=SSL\nssl.truststore.location=" + noMAC + "\nssl.truststore.password=changeit\n" +
		"ssl.keystore.type=PEM\nssl.keystore.location=" + oldKey + "\nssl.key.password=${file:" + write(t, t.TempDir(), "secrets", "key="+secret) + ":key}\n" +
		"config.providers=file\nconfig.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider\n"
	type login struct {
		listener kafkatest.Listener
		text     string
	}
	together(t, map[string]login{
		"SASL_SSL with JKS":                                  {saslListener, jksTrust + scram},
		"SASL_SSL with PKCS #12":                             {saslListener, p12Trust + plain},
		"no MAC, a negative serial, PBES1 and a placeholder": {mutualListener, oldStores},

		"mutual TLS with JKS":      {mutualListener, "security.protocol=SSL\n" + jksTrust + jksKey},
		"mutual TLS with PKCS #12": {mutualListener, "security.protocol=SSL\n" + p12Trust + p12Key},
	}, func(t *testing.T, c login) {
		address := s.address(c.listener)
		file := write(t, t.TempDir(), "client.properties", strings.ReplaceAll(c.text+"bootstrap.servers="+address+"\n", "\n", "\r\n"))
		flags := []string{"--bootstrap-server", address, "--command-config", file}

		kafkas := map[string]string{}
		for line := range strings.Lines(kafkatest.Java(t, append([]string{kafkatest.ConsumerGroupsTool(), "--describe", "--group", name, "--timeout", "60000"}, flags...)...)) {
			if cells := strings.Fields(line); len(cells) > 5 && cells[0] == name {
				kafkas[cells[2]] = cells[5]
			}
		}
		require.Equal(t, wanted, kafkas)
		status, stdout, stderr := s.kafkalag(t, append([]string{"describe", name, "--json"}, flags...)...)
		require.Zero(t, status, stderr)
		assert.Equal(t, kafkas, lagsIn(t, stdout))
		start(t, nil, "client_properties: "+file, "group_match: ^"+name, once).next(t).requireSeries(t, scrape{"lag " + name + " " + name + " 0": 60})
	})

	endpoint := httptest.NewServer(http.HandlerFunc((&issuer{lifetime: time.Hour}).serve))
	t.Cleanup(endpoint.Close)
	const oauth = javaModules + "oauthbearer.OAuthBearerLoginModule"
	together(t, map[string]string{
		"Kerberos": jksTrust + "sasl.kerberos.service.name=kafka\n" + jaas("GSSAPI", "com.sun.security.auth.module.Krb5LoginModule",
			`useKeyTab=true storeKey=true keyTab="`+s.kdc.path("monitor.keytab")+`" principal="monitor"`),
		"an unsigned token": jksTrust + jaas("OAUTHBEARER", oauth, `unsecuredLoginStringClaim_sub="monitor"`),
		"a token endpoint":  jksTrust + "sasl.oauthbearer.token.endpoint.url=" + endpoint.URL + "\n" + jaas("OAUTHBEARER", oauth, "clientId=monitor clientSecret="+secret),
		"librdkafka's": "security.protocol=sasl_ssl\nsasl.mechanisms=SCRAM-SHA-256\nsasl.username=monitor\nsasl.password=" + scramPassword +
			"\nssl.ca.location=" + filepath.Join(s.dir, "ca.crt"),
	}, func(t *testing.T, text string) {
		status, stdout, stderr := s.kafkalag(t, "describe", name, "--json", "-b", s.address(saslListener), "--command-config", write(t, t.TempDir(), "client.properties", text))
		require.Zero(t, status, stderr)
		assert.Equal(t, wanted, lagsIn(t, stdout))
	})

	type mistake struct {
		login
		words string
	}
	together(t, map[string]mistake{
		"store password": {login{saslListener, jksTrust + plain + "ssl.truststore.password=" + secret + "2"}, "check ssl.truststore.password"},
		"login":          {login{saslListener, p12Trust + strings.Replace(plain, secret, secret+"2", 1)}, "check the username and password in /"},
		"no truststore":  {login{saslListener, plain}, "set ssl.truststore.location"},
		"no keystore":    {login{mutualListener, "security.protocol=SSL\n" + jksTrust}, "set ssl.keystore.location"},
		"no TLS":         {login{tlsListener, ""}, "write security.protocol=SSL"},
		"no login":       {login{plainListener, ""}, "write security.protocol=SASL_SSL"},
	}, func(t *testing.T, c mistake) {
		status, stdout, stderr := s.kafkalag(t, "list", "-b", s.address(c.listener), "--command-config", write(t, t.TempDir(), "client.properties", c.text))
		assert.Equal(t, 2, status)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, c.words)
		assert.Equal(t, 1, strings.Count(stderr, "\n"), stderr)
	})
}

func TestWaitPassesForAPeriodicCommitterUnderTrafficAndNotForADeadOne(t *testing.T) {
	t.Parallel()
	s := sharedSite(t)
	topic := kafkatest.Prefix() + "orders"
	live, dead := topic+"-live", topic+"-dead"
	s.CreateTopic(t, topic, 0, 0)
	s.Produce(t, topic, 0, kafkatest.Records{Count: 100})
	s.Commit(t, dead, topic, 99, 0)
	s.Commit(t, live, topic, 0, 0)

	ctx, stop := context.WithCancel(t.Context())
	var traffic sync.WaitGroup
	defer traffic.Wait()
	defer stop()
	producer := s.client(t)
	traffic.Go(func() {
		for partition := int32(0); ctx.Err() == nil; partition = 1 - partition {
			producer.ProduceSync(ctx, &kgo.Record{Topic: topic, Partition: partition})
			time.Sleep(20 * time.Millisecond)
		}
	})
	// At its defaults, franz-go commits every 5 seconds what it was given in the poll before the last, so its lag is never 0.
	consumer, err := kgo.NewClient(kgo.SeedBrokers(s.Addrs()...), kgo.ConsumerGroup(live), kgo.ConsumeTopics(topic))
	require.NoError(t, err)
	defer consumer.Close()
	traffic.Go(func() {
		for ctx.Err() == nil {
			consumer.PollFetches(ctx)
		}
	})

	status, stdout, stderr := s.kafkalag(t, "wait", live, "--timeout", "2m", "-b", s.Addrs()[0])
	require.Zero(t, status, stderr)
	assert.Contains(t, stdout, "has caught up")
	commits, err := s.Admin().FetchOffsets(ctx, live)
	require.NoError(t, errors.Join(err, commits.Error()))
	assert.GreaterOrEqual(t, commits[topic][0].At, int64(100))

	status, _, stderr = s.kafkalag(t, "wait", dead, "--timeout", "3s", "-b", s.Addrs()[0])
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "the time is up")
}

func TestWaitPassesOverAMarkerThatKafkaHasJustWritten(t *testing.T) {
	t.Parallel()
	s := sharedSite(t)
	name := kafkatest.Prefix() + "ledger"
	s.CreateTopic(t, name, 0)
	s.Begin(t, name, 0, kafkatest.Records{Count: 5}).Commit(t)
	s.Begin(t, name, 0, kafkatest.Records{Count: 3}).Abort(t)
	s.Commit(t, name, name, 5)

	status, _, stderr := s.kafkalag(t, "wait", name, "--timeout", "5s", "-b", s.Addrs()[0])
	assert.Zero(t, status, stderr)
}
