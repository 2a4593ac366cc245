package collector

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/config/configopaque"
	"go.opentelemetry.io/collector/confmap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/login"
)

// AuthConfig says how to log in, with the keys of contrib's Kafka components.
type AuthConfig struct {
	SASL     *SASLConfig     `mapstructure:"sasl"`
	Kerberos *KerberosConfig `mapstructure:"kerberos"`

	_ struct{}
}

// SASLConfig is a login by password or token.
type SASLConfig struct {
	Mechanism              string              `mapstructure:"mechanism"`
	Username               string              `mapstructure:"username"`
	Password               configopaque.String `mapstructure:"password"`
	AWSMSK                 AWSMSKConfig        `mapstructure:"aws_msk"`
	OAuthBearerTokenSource component.ID        `mapstructure:"oauthbearer_token_source,omitempty"`

	_ struct{}
}

// AWSMSKConfig is what an IAM login to Amazon MSK needs beside the usual AWS credentials.
type AWSMSKConfig struct {
	Region string `mapstructure:"region"`

	_ struct{}
}

// KerberosConfig is a GSSAPI login.
type KerberosConfig struct {
	ServiceName            string              `mapstructure:"service_name"`
	Realm                  string              `mapstructure:"realm"`
	UseKeytab              bool                `mapstructure:"use_keytab"`
	Username               string              `mapstructure:"username"`
	Password               configopaque.String `mapstructure:"password"`
	ConfigFile             string              `mapstructure:"config_file"`
	KeytabFile             string              `mapstructure:"keytab_file"`
	DisableFASTNegotiation bool                `mapstructure:"disable_fast_negotiation"`

	_ struct{}
}

const (
	oauthBearer = conn.OAuthBearer
	awsMSKIAM   = conn.Mechanism("AWS_MSK_IAM_OAUTHBEARER")
)

// Unmarshal refuses a password that YAML took for a number or a date. Its text is lost by then: 0123 has become 83.
func (a *AuthConfig) Unmarshal(conf *confmap.Conf) error {
	type secret struct {
		Password configopaque.String `mapstructure:"password"`
	}
	for _, key := range []string{"sasl", "kerberos"} {
		if block, err := conf.Sub(key); err == nil && block.Unmarshal(&secret{}, confmap.WithIgnoreUnused()) != nil {
			return fmt.Errorf("%s.password is not text to YAML: put it in quotes", key)
		}
	}
	return conf.Unmarshal(a)
}

func (a AuthConfig) login(m *config.Mistakes) conn.Login {
	switch {
	case a.SASL != nil && a.Kerberos != nil:
		m.Add("auth", "it has both sasl and kerberos: keep one")
	case a.SASL != nil:
		return a.SASL.login(m)
	case a.Kerberos != nil:
		return a.Kerberos.login(m)
	}
	return conn.Login{}
}

func (s *SASLConfig) mechanism() conn.Mechanism {
	return conn.Mechanism(strings.ToUpper(strings.TrimSpace(s.Mechanism)))
}

// TakesTokensFromExtension reports whether the login is the one that needs oauthbearer_token_source.
func TakesTokensFromExtension(s *SASLConfig) bool { return s.mechanism() == oauthBearer }

func (s *SASLConfig) login(m *config.Mistakes) conn.Login {
	mechanism := s.mechanism()
	require := func(key string, set bool, what string) {
		if !set {
			m.Add("auth.sasl."+key, fmt.Sprintf("it is empty, and %s needs %s", mechanism, what))
		}
	}
	switch mechanism {
	case conn.Plain, conn.SCRAM256, conn.SCRAM512:
		require("username", s.Username != "", "one")
		require("password", s.Password != "", "one")
	case oauthBearer:
		require("oauthbearer_token_source", s.OAuthBearerTokenSource != component.ID{}, "the id of an extension that gives tokens, such as oauth2client")
	case awsMSKIAM:
		require("aws_msk.region", s.AWSMSK.Region != "", "the cluster's region, such as eu-west-1")
		mechanism = conn.OAuthBearer
	default:
		m.Add("auth.sasl.mechanism", fmt.Sprintf("%q is not known: write %s, %s, %s, %s or %s; for GSSAPI use auth.kerberos",
			s.Mechanism, conn.Plain, conn.SCRAM256, conn.SCRAM512, oauthBearer, awsMSKIAM))
	}
	return conn.Login{Mechanism: mechanism, Username: s.Username, Password: s.Password}
}

func (k *KerberosConfig) login(m *config.Mistakes) conn.Login {
	username, realm, _ := strings.Cut(k.Username, "@") // as klist prints a principal
	if realm != "" && k.Realm != "" && realm != k.Realm {
		m.Add("auth.kerberos.username", fmt.Sprintf("%q is not in the realm %q: write the realm once", k.Username, k.Realm))
	}
	realm = cmp.Or(k.Realm, realm)
	if username == "" {
		m.Add("auth.kerberos.username", "it is empty: write the principal's name")
	}
	if realm == "" {
		m.Add("auth.kerberos.realm", "it is empty: write the principal's realm, such as EXAMPLE.COM")
	}
	if k.usesKeytab() && k.KeytabFile == "" {
		m.Add("auth.kerberos.keytab_file", "it is empty: write the path of a keytab, or set password and not use_keytab")
	}
	gssapi := conn.Login{Mechanism: conn.GSSAPI, Username: username, Password: k.Password, Kerberos: conn.Kerberos{
		ServiceName: cmp.Or(k.ServiceName, "kafka"), Realm: realm, ConfigFile: k.configFile(), DisableFAST: k.DisableFASTNegotiation,
	}}
	if k.usesKeytab() {
		gssapi.Kerberos.KeytabFile = k.KeytabFile
	}
	return gssapi
}

func (k *KerberosConfig) usesKeytab() bool { return k.UseKeytab || k.Password == "" }
func (k *KerberosConfig) configFile() string {
	return cmp.Or(k.ConfigFile, login.DefaultKerberosConfig)
}

// CheckFiles reads the files that the login needs. That waits for the start, since a config is often validated away from its files.
func CheckFiles(ctx context.Context, c *Config) error {
	if c.TLS != nil {
		if _, err := c.TLS.LoadTLSConfig(ctx); err != nil {
			return fmt.Errorf("tls: %w", err)
		}
	}
	k := c.Auth.Kerberos
	if k == nil {
		return nil
	}
	if _, err := login.ReadKerberosConfig(k.configFile()); err != nil {
		return fmt.Errorf("auth.kerberos.config_file: %w", err)
	}
	if !k.usesKeytab() {
		return nil
	}
	if err := login.CheckKeytab(k.KeytabFile); err != nil {
		return fmt.Errorf("auth.kerberos.keytab_file: %w", err)
	}
	return nil
}
