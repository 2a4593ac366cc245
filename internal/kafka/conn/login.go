package conn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/xdg-go/scram"
	"go.opentelemetry.io/collector/config/configopaque"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Mechanism is a way to log in with SASL.
type Mechanism string

// The mechanisms, as Kafka spells them.
const (
	Plain       Mechanism = "PLAIN"
	SCRAM256    Mechanism = "SCRAM-SHA-256"
	SCRAM512    Mechanism = "SCRAM-SHA-512"
	OAuthBearer Mechanism = "OAUTHBEARER"
	GSSAPI      Mechanism = "GSSAPI"
)

// A Login says how to log in. The zero Login does not. sarama repeats it before a broker's session expires.
type Login struct {
	Mechanism Mechanism
	Username  string
	Password  configopaque.String
	Token     func(context.Context) (string, error) // for OAuthBearer
	Kerberos  Kerberos                              // for GSSAPI
}

// Kerberos is what a GSSAPI login needs beside the username.
type Kerberos struct {
	ServiceName, Realm string
	ConfigFile         string
	KeytabFile         string // empty to use the password
	DisableFAST        bool
}

// configure sets up sarama's login. It returns where the last token will be kept, for fault to look for.
func (l Login) configure(ctx context.Context, config *sarama.Config, v versions) *tokenSource {
	tokens := &tokenSource{ctx: ctx, next: l.Token}
	if l.Mechanism == "" {
		return tokens
	}
	// sarama takes the version of SaslAuthenticate from Config.Version, which then limits its other requests too.
	if highest := v[kmsg.SASLAuthenticate].highest; highest < 2 {
		config.Version = []sarama.KafkaVersion{sarama.V2_1_0_0, sarama.V2_4_0_0}[max(highest, 0)]
		v.limitTo(config.Version.String())
	}

	sasl := &config.Net.SASL
	sasl.Enable, sasl.Mechanism = true, sarama.SASLMechanism(l.Mechanism)
	sasl.User, sasl.Password, sasl.TokenProvider = l.Username, string(l.Password), tokens
	sasl.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient {
		if l.Mechanism == SCRAM256 {
			return &scramClient{hash: scram.SHA256}
		}
		return &scramClient{hash: scram.SHA512}
	}
	sasl.GSSAPI = sarama.GSSAPIConfig{
		AuthType: sarama.KRB5_USER_AUTH, Username: l.Username, Password: string(l.Password),
		ServiceName: l.Kerberos.ServiceName, Realm: l.Kerberos.Realm, KerberosConfigPath: l.Kerberos.ConfigFile,
		KeyTabPath: l.Kerberos.KeytabFile, DisablePAFXFAST: l.Kerberos.DisableFAST,
	}
	if l.Kerberos.KeytabFile != "" {
		sasl.GSSAPI.AuthType = sarama.KRB5_KEYTAB_AUTH
	}
	return tokens
}

func (l Login) fault(err error, tokens *tokenSource, o Origin) lag.Fault {
	fault := func(cause, remedy string) lag.Fault {
		return lag.Fault{Reason: lag.Authentication, Cause: cause, Remedy: remedy}
	}
	detail := " (" + strings.TrimPrefix(err.Error(), "kafka server: ") + ")"
	if l.Mechanism == Plain || repeats(detail, tokens.last) {
		detail = "" // the broker was sent the secret, and may repeat it in any form
	}
	switch {
	case errors.Is(err, errNoToken):
		return fault(err.Error(),
			"check "+o.blockOrFile("the extension's settings and its token endpoint", "the token endpoint and the client's id and secret")+", or the AWS credentials")
	case errors.Is(err, sarama.ErrUnsupportedSASLMechanism):
		return fault("it does not offer the mechanism "+string(l.Mechanism), "use one of the listener's sasl.enabled.mechanisms")
	case errors.Is(err, sarama.ErrIllegalSASLState):
		return fault("this listener takes no SASL login", o.blockOrFile("remove the auth block", "write security.protocol=SSL or PLAINTEXT")+", or use a SASL listener")
	case l.Kerberos.KeytabFile != "" && strings.ContainsRune(detail, 0): // gokrb5 quotes all of such a file, keys included
		return fault("our keytab is damaged", "replace "+o.blockOrFile("auth.kerberos.keytab_file", "the keytab"))
	case HungUp(err):
		return fault("it hung up during the login"+detail, "check the credentials, and see the broker's log")
	case l.Mechanism == OAuthBearer:
		return fault("it refused our token"+detail, "check the token's issuer, audience and lifetime, or the IAM policy")
	case l.Mechanism == GSSAPI && errors.Is(err, sarama.ErrSASLAuthenticationFailed):
		return fault("it refused our Kerberos ticket"+detail, "check the clocks, and the broker's keytab and sasl.kerberos.principal.to.local.rules")
	case l.Mechanism == GSSAPI:
		return fault("cannot get a Kerberos ticket"+detail,
			"check the KDC, the keytab or password, "+o.blockOrFile("service_name", "sasl.kerberos.service.name")+", and the clocks")
	default:
		return fault("it refused our username or password"+detail,
			"check "+o.blockOrFile("auth.sasl.username and auth.sasl.password", "the username and password in "+o.Properties))
	}
}

// repeats reports whether a message holds a token, or a piece of it.
func repeats(message, token string) bool {
	const piece = 16
	for chunk := range slices.Chunk([]byte(token), piece) {
		if len(chunk) == min(piece, len(token)) && strings.Contains(message, string(chunk)) {
			return true
		}
	}
	return false
}

// slowFault blames the third party if there is one, since the broker has just answered our greeting.
func (l Login) slowFault(o Origin) lag.Fault {
	const cause = "the login did not finish in time"
	switch l.Mechanism {
	case OAuthBearer:
		return lag.Fault{Reason: lag.Timeout, Cause: cause + ", so the token source is probably hung", Remedy: "check the token endpoint, or the source of the AWS credentials"}
	case GSSAPI:
		return lag.Fault{
			Reason: lag.Timeout,
			Cause:  cause + ", so the KDC is probably out of reach",
			Remedy: "check the KDC that " + o.blockOrFile("auth.kerberos.config_file", "krb5.conf") + " names",
		}
	default:
		return lag.Fault{Reason: lag.Timeout, Cause: cause, Remedy: "check the broker's load, and whatever checks passwords for it"}
	}
}

var errNoToken = errors.New("cannot get a token")

// A tokenSource adapts [Login.Token] to sarama, which passes no context and holds the connection's lock while it waits.
type tokenSource struct {
	ctx  context.Context // ends with the connection, which is closed when a scrape tires of waiting
	next func(context.Context) (string, error)
	last string
}

func (t *tokenSource) Token() (*sarama.AccessToken, error) {
	token, err := t.next(t.ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoToken, err)
	}
	t.last = token
	return &sarama.AccessToken{Token: token}, nil
}

type scramClient struct {
	*scram.ClientConversation
	hash scram.HashGeneratorFcn
}

func (s *scramClient) Begin(username, password, authorizationID string) error {
	// Kafka hashes a password as it is typed, without SASLprep.
	client, err := s.hash.NewClientUnprepped(username, password, authorizationID)
	if err != nil {
		return err
	}
	s.ClientConversation = client.NewConversation()
	return nil
}
