//go:build unix

package filestorage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"

	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"
)

const (
	damagedSuffix = ".damaged" // the last file that could not be read
	nextSuffix    = ".new"     // the file that is being written
)

// A file is a storage client that keeps nothing in memory. Each batch reads what is at the path now, so a file that was
// damaged, deleted or replaced under a running collector is noticed at the next save.
type file struct {
	path   string
	logger *zap.Logger

	mu     sync.Mutex
	locked *os.File // under flock, as bbolt's is
	filled bool     // it had values when it was last read or written
}

func (f *file) Get(ctx context.Context, key string) ([]byte, error) {
	get := storage.GetOperation(key)
	err := f.Batch(ctx, get)
	return get.Value, err
}

func (f *file) Set(ctx context.Context, key string, value []byte) error {
	return f.Batch(ctx, storage.SetOperation(key, value))
}

func (f *file) Delete(ctx context.Context, key string) error {
	return f.Batch(ctx, storage.DeleteOperation(key))
}

func (f *file) Batch(_ context.Context, operations ...*storage.Operation) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	stored, err := f.read()
	if err != nil {
		return err
	}
	changed := false
	for _, op := range operations {
		switch op.Type {
		case storage.Get:
			op.Value = stored[op.Key]
		case storage.Set:
			stored[op.Key], changed = op.Value, true
		case storage.Delete:
			delete(stored, op.Key)
			changed = true
		}
	}
	if !changed {
		return nil
	}
	return f.write(stored)
}

// Close leaves no file behind that was only made to be locked.
func (f *file) Close(context.Context) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if info, ours := f.isAtPath(); ours && info.Size() == 0 {
		return errors.Join(os.Remove(f.path), f.locked.Close())
	}
	return f.locked.Close()
}

// lock returns the size of the file that is at the path, once it holds that file.
func (f *file) lock() (int64, error) {
	for {
		if info, ours := f.isAtPath(); ours {
			return info.Size(), nil
		}
		// Whoever had the lock may have replaced the file just before we got it, so it is checked again.
		opened, err := openLocked(f.path)
		if err != nil {
			return 0, err
		}
		f.hold(opened)
	}
}

func (f *file) isAtPath() (fs.FileInfo, bool) {
	held, heldErr := f.locked.Stat()
	named, namedErr := os.Stat(f.path)
	return held, heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

func (f *file) hold(locked *os.File) {
	_ = f.locked.Close() // it is nil, or no longer the store
	f.locked = locked
}

func openLocked(path string) (*os.File, error) {
	opened, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(opened.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot lock %s, perhaps because another collector has it: %w", path, err), opened.Close())
	}
	return opened, nil
}

// read sets a damaged file aside, and then there are no values.
func (f *file) read() (values, error) {
	size, err := f.lock()
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.NewSectionReader(f.locked, 0, size))
	if err != nil {
		return nil, err
	}
	wasFilled := f.filled
	if f.filled = false; len(content) == 0 {
		if wasFilled {
			f.logger.Warn("The store was emptied or deleted, so a new one is begun", zap.String("file", f.path))
		}
		return values{}, nil
	}
	stored, damage := decode(content)
	if f.filled = damage == nil; f.filled {
		return stored, nil
	}
	if err := os.Rename(f.path, f.path+damagedSuffix); err != nil {
		return nil, fmt.Errorf("it is damaged, and cannot be set aside: %w", err)
	}
	f.logger.Warn("The store is damaged, so a new one is begun", zap.String("kept_as", f.path+damagedSuffix), zap.Error(damage))
	_, err = f.lock()
	return values{}, err
}

// write replaces the file in one step, so neither a crash nor a full disk leaves half of one.
func (f *file) write(stored values) error {
	next, err := openLocked(f.path + nextSuffix)
	if err != nil {
		return err
	}
	if err = next.Truncate(0); err == nil {
		err = encode(next, stored)
	}
	if err == nil {
		err = next.Sync()
	}
	if err == nil {
		err = os.Rename(next.Name(), f.path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(next.Name()), next.Close())
	}
	f.hold(next)
	f.filled = true
	return nil
}
