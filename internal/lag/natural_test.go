package lag

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestANaturalIsItsMaybe(t *testing.T) {
	for _, m := range []Maybe[int64]{{}, UnknownFor[int64](HeldBack), Known[int64](0), Known[int64](7), Known[int64](math.MaxInt64)} {
		n := NaturalOf(m)
		assert.Equal(t, m, n.Maybe())
		assert.Equal(t, m.Or(-1), n.Or(-1))

		text, err := json.Marshal(n)
		require.NoError(t, err)
		var read Natural[int64]
		require.NoError(t, json.Unmarshal(text, &read))
		assert.Equal(t, m.Or(-1), read.Or(-1))
	}
	assert.Equal(t, Known[int64](0), KnownNatural[int64](-3).Maybe())
}
