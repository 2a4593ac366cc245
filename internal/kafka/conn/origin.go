package conn

// An Origin says where the settings were written, so that a remedy names what its reader can change. The zero Origin
// is a collector's config, with the blocks tls and auth.
type Origin struct {
	Flags      bool   // the brokers and the timeout are flags of the command
	Properties string // what to call the properties file that holds TLS and the login, if one does
}

// KeyOrFlag picks the words for a collector's config, or those for the command.
func (o Origin) KeyOrFlag(key, flag string) string {
	if o.Flags {
		return flag
	}
	return key
}

// blockOrFile picks the words for the blocks tls and auth, or those for a properties file.
func (o Origin) blockOrFile(block, file string) string {
	if o.Properties != "" {
		return file
	}
	return block
}

// InBrokers follows a word such as "address", to say where that is written.
func (o Origin) InBrokers() string { return o.KeyOrFlag(" in brokers", "") }

// AddLogin is the remedy for a listener that takes only SASL.
func (o Origin) AddLogin() string {
	return o.blockOrFile("add an auth.sasl or auth.kerberos block", "write security.protocol=SASL_SSL or SASL_PLAINTEXT, and a login, in "+o.Properties)
}

func (o Origin) addTLS() string {
	return o.blockOrFile("add a tls block", "write security.protocol=SSL or SASL_SSL in "+o.Properties)
}
