package config

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/confmap/provider/envprovider"
	"go.opentelemetry.io/collector/confmap/provider/fileprovider"
	"go.opentelemetry.io/collector/confmap/provider/yamlprovider"
	"go.yaml.in/yaml/v3"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/smallfile"
)

// CollectorKeys are the receiver's keys that a [SelectionConfig] lacks.
var CollectorKeys = []string{
	"collection_interval", "initial_delay", "timeout", "metrics", "brokers", "cluster_alias", "client_id", "protocol_version", "dial_timeout",
	"tls", "auth", "client_properties", "split_scrapes", "storage", "habits_file", "http", "external_url", "prometheus",
}

// Load reads a kafka_lag receiver's block from a collector's config file, for [EngineSettings]. The id, such as
// kafka_lag/prod, may be empty if the file has only one. Nothing else in the file is resolved, [CollectorKeys] included,
// so the variables and files that hold its secrets need not be there.
func Load(ctx context.Context, path, id string) (SelectionConfig, error) {
	text, err := smallfile.Read(path)
	if err != nil {
		return SelectionConfig{}, err
	}
	c, err := load(ctx, text, id)
	if err != nil {
		return SelectionConfig{}, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func load(ctx context.Context, text []byte, id string) (SelectionConfig, error) {
	c := DefaultSelection()
	block, err := receiverBlock(text, id)
	if err != nil {
		return c, err
	}
	for _, key := range CollectorKeys {
		delete(block, key)
	}
	if text, err = yaml.Marshal(block); err != nil {
		return c, err
	}
	conf, err := Resolve(ctx, string(text))
	if err != nil {
		return c, err
	}
	err = Decode(conf, &c, func() error { return nil })
	return c, err
}

func receiverBlock(text []byte, id string) (block map[string]any, err error) {
	var file struct{ Receivers map[string]yaml.Node }
	if err := yaml.Unmarshal(text, &file); err != nil {
		return nil, fmt.Errorf("it is not a collector's config: %w", err)
	}
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(file.Receivers)), func(id string) bool { return !strings.HasPrefix(id+"/", "kafka_lag/") })
	switch {
	case len(ids) == 0:
		return nil, errors.New("it has no kafka_lag under receivers")
	case id == "" && len(ids) == 1:
		id = ids[0]
	case !slices.Contains(ids, id):
		return nil, fmt.Errorf("name one of its receivers: %s", strings.Join(ids, ", "))
	}
	node := file.Receivers[id]
	if err := node.Decode(&block); err != nil {
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	return block, nil
}

// Resolve reads YAML as the Collector does, with ${env:NAME} and ${file:PATH} filled in.
func Resolve(ctx context.Context, text string) (*confmap.Conf, error) {
	resolver, err := confmap.NewResolver(confmap.ResolverSettings{
		URIs:              []string{"yaml:" + text},
		ProviderFactories: []confmap.ProviderFactory{yamlprovider.NewFactory(), envprovider.NewFactory(), fileprovider.NewFactory()},
		DefaultScheme:     "env",
	})
	if err != nil {
		return nil, err
	}
	return resolver.Resolve(ctx)
}
