//go:build !unix

package filestorage

import (
	"github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage"
	"go.opentelemetry.io/collector/extension"
)

// NewFactory returns contrib's own factory, since a locked file cannot be replaced on this system.
func NewFactory() extension.Factory { return filestorage.NewFactory() }
