// Package interop tests the receiver, from its YAML to its points, against what real clusters have around them: TLS,
// logins, ACLs, and applications in Java. Tests that need Apache Kafka are skipped unless KAFKATEST_VERSION is set.
package interop

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
)

// atExit stops what tests share.
var atExit []func() error

func TestMain(m *testing.M) {
	code := m.Run()
	for _, stop := range slices.Backward(atExit) {
		if err := stop(); err != nil {
			fmt.Fprintln(os.Stderr, "cleaning up:", err)
			code = 1
		}
	}
	os.Exit(code)
}

// together runs subtests at once. They mostly wait for the next scrape, and t.Parallel would run one for each core.
func together[Case any](t *testing.T, cases map[string]Case, test func(*testing.T, Case)) {
	var wg sync.WaitGroup
	for name, c := range cases {
		wg.Go(func() { t.Run(name, func(t *testing.T) { test(t, c) }) })
	}
	wg.Wait()
}
