package login

import (
	"errors"
	"fmt"

	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/keytab"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/smallfile"
)

// DefaultKerberosConfig is where a machine describes its realms.
const DefaultKerberosConfig = "/etc/krb5.conf"

// ReadKerberosConfig checks a krb5.conf, and returns its default realm, if it has one.
func ReadKerberosConfig(path string) (defaultRealm string, err error) {
	text, err := smallfile.Read(path)
	if err != nil {
		return "", err
	}
	defer func() {
		if recover() != nil { // gokrb5 panics on a realm that is written on one line
			err = errors.New("put each brace and each setting of a realm on a line of its own")
		}
		if err != nil {
			err = fmt.Errorf("cannot read %s: %w", path, err)
		}
	}()
	conf, err := config.NewFromString(string(text))
	if err != nil {
		return "", err
	}
	return conf.LibDefaults.DefaultRealm, nil
}

// CheckKeytab checks a keytab.
func CheckKeytab(path string) error {
	keys, err := smallfile.Read(path)
	if err != nil {
		return err
	}
	if keytab.New().Unmarshal(keys) != nil { // its error quotes the keys
		return fmt.Errorf("%s is damaged, or is not a keytab", path)
	}
	return nil
}
