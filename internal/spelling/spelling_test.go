package spelling

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNearest(t *testing.T) {
	names := []string{"billing", "billing-retry", "db", "payments", "search-indexer"}
	for typed, want := range map[string][]string{
		"biling": {"billing"}, "BILLING": {"billing", "billing-retry"}, "pyaments": {"payments"}, "indexer": {"search-indexer"},
		"searchIndexer": {"search-indexer"}, "shipping": {}, "": {},
	} {
		assert.Equal(t, want, Nearest(typed, names), typed)
	}
}
