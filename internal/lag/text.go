package lag

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode/utf8"
)

// longestText is the most bytes of a name that an attribute holds. Kafka takes group names of 32,767 bytes, and a few
// hundred points with one would pass the 4 MiB of a gRPC message, which loses every other point of that batch.
const longestText = 512

// Text makes a name fit for OTLP, where one invalid string fails the whole request. A name that is cut ends in a hash
// of the whole, so that two of them stay apart.
func Text[S ~string](name S) string {
	if len(name) <= longestText && utf8.ValidString(string(name)) {
		return string(name)
	}
	valid := strings.ToValidUTF8(string(name), "\uFFFD")
	if len(valid) <= longestText {
		return valid
	}
	sum := sha256.Sum256([]byte(name))
	end := fmt.Sprintf("...%x", sum[:8])
	return strings.ToValidUTF8(valid[:longestText-len(end)], "") + end
}
