package shell

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func TestANameStaysOneWordInAShell(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"billing", "", "two words", "it's", `$(echo x) "y" \ !!`, "`echo x`;#", "*", "~", "=a", "заказы", "a\n1\x1b[2J'\u202e\n", "\xff"} {
		word := Word(name)
		assert.Equal(t, word, lag.Printable(word))
		echoed, err := exec.Command("bash", "-c", "printf '<%s>' "+word).Output()
		require.NoError(t, err)
		assert.Equal(t, "<"+name+">", string(echoed))
	}
}
