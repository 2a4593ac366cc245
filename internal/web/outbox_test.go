package web

import (
	"net/http"
	"net/http/httptest"
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

// A slowReader takes one write for each value that it is sent.
type slowReader struct {
	http.ResponseWriter
	turns chan struct{}
	taken int
}

func (r *slowReader) Write(piece []byte) (int, error) {
	<-r.turns
	r.taken += len(piece)
	return len(piece), nil
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestReadersThatStallHoldLittleMemoryAndCostASlowOneNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size, readers = 8 << 20, 200
		handler := newRenderLimit().handler(func(*http.Request) answer { return answer{code: http.StatusOK, body: make([]byte, size)} })
		read := func(turns chan struct{}) *slowReader {
			r := &slowReader{ResponseWriter: httptest.NewRecorder(), turns: turns}
			go handler(r, httptest.NewRequest(http.MethodGet, "/", nil))
			synctest.Wait()
			return r
		}
		before, never := liveBytes(), make(chan struct{})
		slow, first := read(make(chan struct{})), read(never)
		for range readers {
			slow.turns <- struct{}{}
			synctest.Wait()
			read(never)
		}
		assert.Less(t, liveBytes()-before, 5*size)

		close(slow.turns)
		close(never)
		synctest.Wait()
		assert.Equal(t, size, slow.taken)
		assert.Less(t, first.taken, size)
	})
}
