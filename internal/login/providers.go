package login

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/smallfile"
)

// A placeholder is ${provider:key} or ${provider:path:key}, which one of Kafka's config.providers fills in.
var placeholder = regexp.MustCompile(`\$\{([\w.-]+):(?:([^}]*?):)?([^}]*)\}`)

// resolve fills in the placeholders of the keys that fit, so that none is ever sent as a password.
func (o options) resolve(fits func(key string) bool) error {
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if !fits(key) {
			continue
		}
		var failure error
		o[key] = strings.TrimSpace(placeholder.ReplaceAllStringFunc(o[key], func(match string) string {
			parts := placeholder.FindStringSubmatch(match)
			value, err := o.provided(parts[1], parts[2], parts[3])
			failure = cmp.Or(failure, err)
			return value
		}))
		if failure != nil {
			return fmt.Errorf("%s has a placeholder, and %w", key, failure)
		}
	}
	return nil
}

// provided does what Kafka's own three providers do. Until the provider is known, the text may be a password, and is not quoted.
func (o options) provided(provider, path, key string) (string, error) {
	const kafkas = "org.apache.kafka.common.config.provider."
	if !slices.Contains(list(o["config.providers"]), provider) {
		return "", errors.New("config.providers does not list its provider: write the value itself, or add lines such as " +
			"config.providers=file and config.providers.file.class=" + kafkas + "FileConfigProvider")
	}
	switch classKey := "config.providers." + provider + ".class"; o[classKey] {
	case kafkas + "FileConfigProvider":
		file, err := readFile(path)
		if err != nil {
			return "", fmt.Errorf("its file cannot be read: %s: %w", path, err)
		}
		if value, found := file[key]; found {
			return value, nil
		}
		return "", fmt.Errorf("%s has no key %q", path, key)
	case kafkas + "DirectoryConfigProvider":
		value, err := smallfile.Read(filepath.Join(path, key))
		if err != nil {
			return "", fmt.Errorf("its file cannot be read: %w", err)
		}
		return string(value), nil
	case kafkas + "EnvVarConfigProvider":
		if value, set := os.LookupEnv(key); set {
			return value, nil
		}
		return "", fmt.Errorf("the environment has no variable %q", key)
	default:
		return "", fmt.Errorf("%s is not FileConfigProvider, DirectoryConfigProvider or EnvVarConfigProvider of %s: write the value itself", classKey, strings.TrimSuffix(kafkas, "."))
	}
}
