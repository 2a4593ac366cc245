//go:build unix

package filestorage

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
)

// NewFactory returns the factory of the file_storage extension.
func NewFactory() extension.Factory {
	f := filestorage.NewFactory()
	create := func(ctx context.Context, set extension.Settings, config component.Config) (extension.Extension, error) {
		created, err := f.Create(ctx, set, config)
		if err != nil {
			return nil, err
		}
		return folder{created.(storage.Extension), config.(*filestorage.Config).Directory, set.Logger}, nil
	}
	return extension.NewFactory(f.Type(), f.CreateDefaultConfig, create, f.Stability())
}

type folder struct {
	storage.Extension
	path   string
	logger *zap.Logger
}

func (f folder) GetClient(ctx context.Context, kind component.Kind, id component.ID, name string) (storage.Client, error) {
	if kind != component.KindReceiver || id.Type() != metadata.Type {
		return f.Extension.GetClient(ctx, kind, id, name)
	}
	client := &file{path: filepath.Join(f.path, fileName(id, name)), logger: f.logger}
	if _, err := client.lock(); err != nil {
		return nil, err
	}
	return client, nil
}

var unsafeInAName = regexp.MustCompile(`[^-.\w]`)

// fileName is the name that contrib gives a receiver's file.
func fileName(id component.ID, name string) string {
	plain := fmt.Sprintf("receiver_%s_%s", id.Type(), id.Name())
	if name != "" {
		plain += "_" + name
	}
	safe := unsafeInAName.ReplaceAllStringFunc(plain, func(letter string) string { return fmt.Sprintf("~%04X", []rune(letter)[0]) })
	if len(safe+damagedSuffix) > 255 {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(safe)))
	}
	return safe
}
