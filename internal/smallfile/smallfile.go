// Package smallfile reads a file of settings or keys. A path may lead to a device or a log by mistake, so there is a limit.
package smallfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
)

const limit = 16 << 20

// Read is os.ReadFile, for a file of up to 16 MiB.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if len(data) > limit {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("it is over %d MiB, which no file of settings or keys is", limit>>20)}
	}
	return data, err
}
