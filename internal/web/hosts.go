package web

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// OnlyForHosts refuses a request that names any host but loopback or one of these. Without it, a web page could point
// its own name at loopback, and its visitor's browser would let it read the answers: DNS rebinding.
func OnlyForHosts(hosts []string, next http.Handler) http.Handler {
	known := []string{"localhost", ""} // a browser always names the host
	for _, host := range hosts {
		known = append(known, hostname(host))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := hostname(r.Host)
		if address, err := netip.ParseAddr(name); slices.Contains(known, name) || err == nil && address.IsLoopback() {
			next.ServeHTTP(w, r)
			return
		}
		http.Error(w, fmt.Sprintf("%q is not a name of this receiver: use localhost, or write the proxy's address in the receiver's external_url", name),
			http.StatusForbidden)
	})
}

func hostname(hostAndPort string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: hostAndPort}).Hostname(), "."))
}
