package login

import (
	"os"
	"strings"
	"sync"
)

// allowNegativeSerials has Go take a certificate with a negative serial number, as Java does. Old CAs made them, and one
// such root makes Go refuse a whole PKCS #12 store. Go's only switch for this is the whole process's, so it is set only
// once a properties file asks for TLS, and it comes first, so that the user's own GODEBUG wins.
var allowNegativeSerials = sync.OnceValue(func() error {
	return os.Setenv("GODEBUG", strings.TrimSuffix("x509negativeserial=1,"+os.Getenv("GODEBUG"), ","))
})
