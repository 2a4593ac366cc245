// Package filestorage is contrib's file_storage extension as otelcol-kafkalag builds it in.
//
// The database under that extension checks its file in a goroutine of its own, and panics there if a page is damaged.
// Nothing can recover from that, so the collector would crash at every start. Here a child process opens a receiver's
// file first, and its crash becomes an error.
package filestorage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/open-telemetry/opentelemetry-collector-contrib/extension/storage/filestorage"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/extension"
	"go.opentelemetry.io/collector/extension/xextension/storage"
	"go.uber.org/zap"
)

// trialVariable holds a trial as JSON, and makes the program run only that.
const trialVariable = "OTELCOL_KAFKALAG_STORE_TRIAL"

// A trial names the file that a child process is to open.
type trial struct {
	Directory, Name string
	Receiver        component.ID
}

func init() {
	var t trial
	if json.Unmarshal([]byte(os.Getenv(trialVariable)), &t) == nil {
		_ = t.run(context.Background()) // the parent meets the same error when it opens the file
		os.Exit(0)
	}
}

func (t trial) run(ctx context.Context) error {
	f := filestorage.NewFactory()
	config := f.CreateDefaultConfig().(*filestorage.Config)
	config.Directory, config.FSync = t.Directory, true
	set := extension.Settings{ID: component.NewID(f.Type()), TelemetrySettings: component.TelemetrySettings{Logger: zap.NewNop()}}
	created, err := f.Create(ctx, set, config)
	if err != nil {
		return err
	}
	client, err := created.(storage.Extension).GetClient(ctx, component.KindReceiver, t.Receiver, t.Name)
	if err != nil {
		return err
	}
	return client.Close(ctx)
}

func (t trial) runInChild(ctx context.Context) error {
	program, programErr := os.Executable()
	text, textErr := json.Marshal(t)
	if err := errors.Join(programErr, textErr); err != nil {
		return err
	}
	child := exec.CommandContext(ctx, program)
	child.Env = []string{trialVariable + "=" + string(text)}
	return child.Run()
}

// NewFactory returns the factory of the file_storage extension.
func NewFactory() extension.Factory {
	f := filestorage.NewFactory()
	create := func(ctx context.Context, set extension.Settings, config component.Config) (extension.Extension, error) {
		created, err := f.Create(ctx, set, config)
		if err != nil {
			return nil, err
		}
		return tried{created.(storage.Extension), config.(*filestorage.Config).Directory}, nil
	}
	return extension.NewFactory(f.Type(), f.CreateDefaultConfig, create, f.Stability())
}

type tried struct {
	storage.Extension
	directory string
}

func (e tried) GetClient(ctx context.Context, kind component.Kind, id component.ID, name string) (storage.Client, error) {
	if kind == component.KindReceiver {
		// A child that could not start, or was too slow, says nothing about the file.
		if crash, crashed := errors.AsType[*exec.ExitError](trial{e.directory, name, id}.runInChild(ctx)); crashed && crash.Exited() {
			return nil, fmt.Errorf("a process that tried the file in %s crashed", e.directory)
		}
	}
	return e.Extension.GetClient(ctx, kind, id, name)
}
