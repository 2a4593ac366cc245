package login

// FileCures are for a broker's address that disagrees with the file.
var FileCures = Cures{
	AddTLS:    "write security.protocol=SSL or SASL_SSL in the properties file",
	RemoveTLS: "remove the prefix, or change security.protocol in the properties file",
	AddLogin:  "write security.protocol=SASL_SSL or SASL_PLAINTEXT, and a login, in the properties file",
	MoveLogin: "put the login in the properties file",
}

// Wording holds, in pairs, the words of a remedy that speak of the blocks tls and auth, and those for a properties file.
var Wording = []string{
	"set tls.server_name_override", "leave ssl.endpoint.identification.algorithm empty",
	"set tls.ca_file to the CA", "set ssl.truststore.location to a store with the CA",
	"set tls.cert_file and tls.key_file", "set ssl.keystore.location",
	"tls.cert_file", "the keystore's certificate",
	"tls.min_version", "ssl.enabled.protocols",
	"add a tls block", "write security.protocol=SSL or SASL_SSL in the properties file",
	"remove the tls block", "write security.protocol=PLAINTEXT or SASL_PLAINTEXT",
	"that the tls block names", "that the properties file names",
	"add an auth.sasl or auth.kerberos block", "write security.protocol=SASL_SSL or SASL_PLAINTEXT, and a login, in the properties file",
	"remove the auth block", "write security.protocol=SSL or PLAINTEXT",
	"auth.sasl.username and auth.sasl.password", "the username and password in the properties file",
	"auth.kerberos.keytab_file", "the keytab",
	"auth.kerberos.config_file", "krb5.conf",
	"service_name", "sasl.kerberos.service.name",
	"the extension's settings and its token endpoint", "the token endpoint and the client's id and secret",
}
