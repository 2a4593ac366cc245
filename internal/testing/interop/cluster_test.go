package interop

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// Kafka binds 127.0.0.1. A listener that is advertised under this host is reached through a relay, or not at all.
const relayHost = "127.0.0.2"

const sessionLifetime = 2 * time.Second

var (
	tlsListener    = kafkatest.Listener{Name: "TLS", Protocol: "SSL"}
	mutualListener = kafkatest.Listener{Name: "MUTUAL", Protocol: "SSL"}
	saslListener   = kafkatest.Listener{Name: "SASL", Protocol: "SASL_SSL"}                         // every mechanism
	plainListener  = kafkatest.Listener{Name: "PLAINONLY", Protocol: "SASL_PLAINTEXT"}              // PLAIN alone
	briefListener  = kafkatest.Listener{Name: "BRIEF", Protocol: "SASL_PLAINTEXT", Host: relayHost} // every mechanism; sessions expire
	astrayListener = kafkatest.Listener{Name: "ASTRAY", Protocol: "PLAINTEXT", Host: relayHost}
)

// A site is one broker with an authorizer and all the listeners above. The user monitor may do anything.
type site struct {
	*kafkatest.Cluster
	dir       string
	ca        *identity
	kdc       kdc
	classPath string // Kafka's jars and the programs in testdata
}

var shared struct {
	once sync.Once
	site *site
}

func sharedSite(t *testing.T) *site {
	t.Helper()
	kafkatest.RealOnly(t, "it needs listeners, an authorizer or clients that the fake lacks")
	shared.once.Do(func() { shared.site = startSite(t) })
	require.NotNil(t, shared.site, "the cluster did not start in an earlier test")
	return shared.site
}

func startSite(t *testing.T) *site {
	dir, err := os.MkdirTemp("", "interop")
	require.NoError(t, err)
	atExit = append(atExit, func() error { return os.RemoveAll(dir) })
	s := &site{dir: dir, ca: newAuthority(t, "authority"), kdc: startKDC(t, dir)}

	compile := []string{"testdata/Compile.java", "-proc:none", "-d", dir, "testdata/StaticLoggerBinder.java", "testdata/Counter.java"}
	if kafkatest.AtLeast(4, 2) {
		compile = append(compile, "testdata/Acceptor.java")
	}
	s.classPath = dir + ":" + kafkatest.Java(t, compile...)

	s.Cluster, err = kafkatest.Start(kafkatest.Config{
		Listeners:  []kafkatest.Listener{tlsListener, mutualListener, saslListener, plainListener, briefListener, astrayListener},
		Properties: s.properties(t),
		JVMFlags: []string{
			"-cp", s.classPath, "-Djava.security.krb5.conf=" + s.kdc.path("krb5.conf"), "-Dauthorizer.log=" + filepath.Join(dir, "authorizer.log"),
		},
	})
	require.NoError(t, err)
	atExit = append(atExit, s.Close)

	for _, mechanism := range []kadm.ScramMechanism{kadm.ScramSha256, kadm.ScramSha512} {
		altered, err := s.Admin().AlterUserSCRAMs(t.Context(), nil, []kadm.UpsertSCRAM{{User: "monitor", Mechanism: mechanism, Iterations: 4096, Password: scramPassword}})
		require.NoError(t, err)
		require.NoError(t, altered.Error())
	}
	kafkatest.Await(t, func(ctx context.Context) error {
		users, err := s.Admin().DescribeUserSCRAMs(ctx, "monitor")
		if err == nil && len(users["monitor"].CredInfos) < 2 {
			return fmt.Errorf("the broker has only %v", users)
		}
		return err
	})
	_, err = s.Admin().CreateACLs(t.Context(),
		kadm.NewACLs().Allow("User:"+describer, "User:"+peeker).Topics("*").Groups("*").ResourcePatternType(kadm.ACLPatternLiteral).Operations(kadm.OpDescribe))
	require.NoError(t, err)
	s.awaitACLs(t, describer, 2)
	s.awaitACLs(t, peeker, 2)
	return s
}

// These users may describe every group and topic, and nothing else. Tests check that describer is never denied, so only peeker
// tries for more.
const describer, peeker = "describer", "peeker"

// SASLprep would change this password, and Kafka does not apply it.
const scramPassword = secret + "\u00aa,="

func (s *site) properties(t *testing.T) map[string]string {
	properties := map[string]string{
		"authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		"super.users":           "User:ANONYMOUS;User:monitor;User:typist;User:CN=monitor",

		"sasl.kerberos.service.name":                    "kafka",
		"listener.name.brief.connections.max.reauth.ms": strconv.FormatInt(sessionLifetime.Milliseconds(), 10),

		"group.streams.initial.rebalance.delay.ms":  "0",
		"group.streams.heartbeat.interval.ms":       "500",
		"group.streams.min.heartbeat.interval.ms":   "500",
		"group.streams.task.offset.interval.ms":     "500",
		"group.streams.min.task.offset.interval.ms": "500",
	}
	if !kafkatest.AtLeast(3, 0) {
		properties["authorizer.class.name"] = "kafka.security.authorizer.AclAuthorizer"
	}
	maps.Copy(properties, tlsProperties(t, s.dir, s.ca))
	maps.Copy(properties, saslProperties(plainListener, map[string]string{"PLAIN": plainModule}))
	for l, host := range map[kafkatest.Listener]string{saslListener: "127.0.0.1", briefListener: relayHost} {
		maps.Copy(properties, saslProperties(l, map[string]string{
			"PLAIN": plainModule, "SCRAM-SHA-256": scramModule, "SCRAM-SHA-512": scramModule, "OAUTHBEARER": oauthModule,
			"GSSAPI": fmt.Sprintf(kerberosModule, s.kdc.path("kafka.keytab"), host),
		}))
	}
	return properties
}

const (
	plainModule    = `org.apache.kafka.common.security.plain.PlainLoginModule required user_monitor="` + secret + `" user_kafka-lag="` + secret + `" user_partial="` + secret + `" user_describer="` + secret + `" user_peeker="` + secret + `" user_team="` + secret + `" user_sizer="` + secret + `" user_transactions="` + secret + `";`
	scramModule    = `org.apache.kafka.common.security.scram.ScramLoginModule required;`
	oauthModule    = `org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="kafka";`
	kerberosModule = `com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true isInitiator=false keyTab="%s" principal="kafka/%s@` + realm + `";`
)

func saslProperties(l kafkatest.Listener, modules map[string]string) map[string]string {
	prefix := "listener.name." + strings.ToLower(l.Name) + "."
	properties := map[string]string{}
	var mechanisms []string
	for mechanism, module := range modules {
		mechanisms = append(mechanisms, mechanism)
		properties[prefix+strings.ToLower(mechanism)+".sasl.jaas.config"] = module
	}
	properties[prefix+"sasl.enabled.mechanisms"] = strings.Join(mechanisms, ",")
	return properties
}

// Kafka 2.8 reads a key without a password only from a property, not from a file.
func tlsProperties(t *testing.T, dir string, ca *identity) map[string]string {
	broker, oneLine := ca.sign(t, "broker"), strings.NewReplacer("\n", `\n`)
	return map[string]string{
		"ssl.keystore.type":                    "PEM",
		"ssl.keystore.key":                     oneLine.Replace(broker.keyPEM(t)),
		"ssl.keystore.certificate.chain":       oneLine.Replace(broker.certificatePEM()),
		"ssl.truststore.type":                  "PEM",
		"ssl.truststore.location":              write(t, dir, "ca.crt", ca.certificatePEM()),
		"listener.name.mutual.ssl.client.auth": "required",
	}
}

// address returns the one that a listener advertises.
func (s *site) address(l kafkatest.Listener) string { return s.ListenerAddrs(l.Name)[0] }

// bound returns the address on which a listener really is.
func (s *site) bound(l kafkatest.Listener) string {
	return strings.Replace(s.address(l), relayHost, "127.0.0.1", 1)
}

func (s *site) client(t *testing.T) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(s.ClientOptions()...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

// stageLag makes a group that is 60 behind. It returns the YAML that selects the group, and the series to expect.
func stageLag(t *testing.T, c *kafkatest.Cluster) (selection string, wanted scrape) {
	t.Helper()
	name := kafkatest.Prefix() + "orders"
	c.CreateTopic(t, name, 0)
	c.Produce(t, name, 0, kafkatest.Records{Count: 100})
	c.Commit(t, name, name, 40)
	return "group_match: ^" + name, scrape{"up": 1, "lag " + name + " " + name + " 0": 60}
}

func password(mechanism, username, password string) string {
	return fmt.Sprintf("auth: {sasl: {mechanism: %s, username: %s, password: %q}}", mechanism, username, password)
}
