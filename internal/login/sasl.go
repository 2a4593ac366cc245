package login

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/config/configopaque"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
)

// awsMSKIAM is Java's own mechanism for MSK, whose listeners take the same signature as an OAUTHBEARER token.
const awsMSKIAM = conn.Mechanism("AWS_MSK_IAM")

// modules are the login modules that each mechanism may have. The two for passwords do the same in a client.
var modules = map[conn.Mechanism][]string{
	conn.Plain:       {"PlainLoginModule", "ScramLoginModule"},
	conn.SCRAM256:    {"ScramLoginModule", "PlainLoginModule"},
	conn.SCRAM512:    {"ScramLoginModule", "PlainLoginModule"},
	conn.GSSAPI:      {"Krb5LoginModule"},
	conn.OAuthBearer: {"OAuthBearerLoginModule"},
	awsMSKIAM:        {"IAMLoginModule"},
}

const mechanisms = "PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER, AWS_MSK_IAM or GSSAPI"

func (o options) login(brokers []string) (login conn.Login, err error) {
	if java, other := o["sasl.mechanism"], o["sasl.mechanisms"]; java != "" && other != "" && !strings.EqualFold(java, other) {
		return login, errors.New("sasl.mechanism and sasl.mechanisms differ: keep one")
	}
	key, written := o.take("sasl.mechanism", "sasl.mechanisms")
	mechanism := cmp.Or(conn.Mechanism(strings.ToUpper(written)), conn.GSSAPI)
	if modules[mechanism] == nil {
		return login, fmt.Errorf("%s is %s: write %s", key, firstWord(written), mechanisms)
	}
	module, jaas := modules[mechanism][0], options{}
	if text := o.value("sasl.jaas.config"); text != "" {
		if module, jaas, err = parseJAAS(text); err != nil {
			return login, err
		}
	}
	switch fits := slices.Contains(modules[mechanism], module); {
	case written == "" && (!fits || o["sasl.username"] != ""):
		return login, errors.New("it has no sasl.mechanism: write one of " + mechanisms)
	case !fits:
		return login, fmt.Errorf("sasl.jaas.config has the module %s, which cannot be honoured: %s takes %s", module, mechanism, modules[mechanism][0])
	}

	switch mechanism {
	case conn.GSSAPI:
		login, err = o.kerberosLogin(jaas)
	case conn.OAuthBearer, awsMSKIAM:
		login.Mechanism = conn.OAuthBearer
		login.Token, err = o.tokenSource(mechanism, jaas, brokers)
	default:
		login, err = o.passwordLogin(mechanism, jaas)
	}
	jaas.take("debug", "serviceName")
	if option, found := jaas.left(func(key string) bool { return !strings.HasPrefix(key, "user_") }); found && err == nil { // those are a broker's
		err = fmt.Errorf("sasl.jaas.config has the option %s, which cannot be honoured: check its spelling, or delete it if the login may do without", option)
	}
	return login, err
}

// either returns a value that may stand in sasl.jaas.config or under a key of its own.
func either(what string, values ...string) (string, error) {
	values = slices.Compact(slices.DeleteFunc(values, func(value string) bool { return value == "" }))
	switch len(values) {
	case 0:
		return "", fmt.Errorf("the login lacks a value: write %s", what)
	case 1:
		return values[0], nil
	default:
		return "", fmt.Errorf("the login has two values that differ: write only %s", what)
	}
}

func (o options) passwordLogin(mechanism conn.Mechanism, jaas options) (conn.Login, error) {
	username, err := either("username in sasl.jaas.config, or sasl.username", jaas.value("username"), o.value("sasl.username"))
	if err != nil {
		return conn.Login{}, err
	}
	password, err := either("password in sasl.jaas.config, or sasl.password", jaas.value("password"), o.value("sasl.password"))
	o.take("sasl.kerberos.service.name") // left over in many files
	return conn.Login{Mechanism: mechanism, Username: username, Password: configopaque.String(password)}, cmp.Or(err, jaas.only("tokenauth", "false"))
}

func (o options) kerberosLogin(jaas options) (conn.Login, error) {
	keytab := cmp.Or(jaas.value("keyTab"), o.value("sasl.kerberos.keytab"))
	principal := cmp.Or(jaas.value("principal"), o.value("sasl.kerberos.principal"))
	if keytab == "" || principal == "" {
		return conn.Login{}, errors.New("GSSAPI needs a keytab and a principal, since ticket caches are not read: " +
			"write keyTab and principal in sasl.jaas.config, or sasl.kerberos.keytab and sasl.kerberos.principal")
	}
	jaas.take("useKeyTab", "storeKey", "useTicketCache", "renewTGT", "renewTicket", "doNotPrompt", "refreshKrb5Config", "isInitiator", "client")

	configFile := cmp.Or(os.Getenv("KRB5_CONFIG"), DefaultKerberosConfig)
	defaultRealm, err := ReadKerberosConfig(configFile)
	if err != nil {
		return conn.Login{}, fmt.Errorf("GSSAPI needs the realm's description, in %s or where KRB5_CONFIG says: %w", DefaultKerberosConfig, err)
	}
	username, realm, _ := strings.Cut(principal, "@")
	if realm = cmp.Or(realm, defaultRealm); realm == "" {
		return conn.Login{}, fmt.Errorf("the principal %q has no realm: write it after an @", principal)
	}
	keytab = strings.TrimPrefix(keytab, "file:")
	return conn.Login{Mechanism: conn.GSSAPI, Username: username, Kerberos: conn.Kerberos{
		ServiceName: cmp.Or(jaas.value("serviceName"), o.value("sasl.kerberos.service.name"), "kafka"),
		Realm:       realm, ConfigFile: configFile, KeytabFile: keytab,
		DisableFAST: true, // Java does not ask for it, so a KDC that suits the file may lack it
	}}, CheckKeytab(keytab)
}
