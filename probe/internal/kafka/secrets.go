package kafka

import (
	"errors"
	"strings"

	"github.com/IBM/sarama"
)

// loginRefusals come with words of the broker's own, which may quote what it was sent. sarama wraps them in a way that
// errors.Is sees through and errors.As does not.
var loginRefusals = []error{sarama.ErrSASLAuthenticationFailed, sarama.ErrIllegalSASLState, sarama.ErrUnsupportedSASLMechanism}

// withoutSecrets makes an error fit for an HTTP response that needs no login.
func (c *Client) withoutSecrets(err error) error {
	for _, refusal := range loginRefusals {
		if errors.Is(err, refusal) {
			return refusal
		}
	}
	if c.config.Net.SASL.GSSAPI.KeyTabPath != "" && strings.ContainsRune(err.Error(), 0) { // gokrb5 quotes all of such a file, keys included
		return errors.New("the keytab is damaged")
	}
	for _, password := range []string{c.config.Net.SASL.Password, c.config.Net.SASL.GSSAPI.Password} {
		if password != "" && strings.Contains(err.Error(), password) {
			err = errors.New(strings.ReplaceAll(err.Error(), password, "[password]"))
		}
	}
	return err
}

// discreetTokens hides a token provider's errors, since there is no telling which parts of them are secret.
type discreetTokens struct{ provider sarama.AccessTokenProvider }

func (d discreetTokens) Token() (*sarama.AccessToken, error) {
	token, err := d.provider.Token()
	if err != nil {
		return nil, errors.New("the token provider failed")
	}
	return token, nil
}
