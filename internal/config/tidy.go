package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/confmap/xconfmap"
)

// findings are what tidy could not mend.
type findings struct {
	Values []error
	// Keys are those that no field has. They are mistakes only if decoding fails too, since one of the Collector's own
	// blocks may take more keys than it has fields.
	Keys []error
}

// tidy rewrites the values of conf that are clear but that the decoder would refuse, such as "2" and 1d.
// It learns the keys and their types from the config struct, so a new key is checked with no change here.
func tidy(conf *confmap.Conf, config reflect.Type) (findings, error) {
	w, raw := walk{config: config}, xconfmap.ToStringMapRaw(conf)
	w.block(raw, config, "")
	for key := range raw {
		conf.Delete(key) // or a feature gate would make Merge append each list to itself
	}
	return w.findings, conf.Merge(confmap.NewFromStringMap(raw))
}

type walk struct {
	findings
	config reflect.Type
}

func (w *walk) block(block map[string]any, t reflect.Type, prefix string) {
	fields := fieldsOf(t)
	for _, key := range slices.Sorted(maps.Keys(block)) {
		if field, known := fields[key]; known {
			block[key] = w.value(block[key], field, prefix+key)
		} else {
			w.Keys = append(w.Keys, fmt.Errorf("%s%s is not a key of kafka_lag: %s", prefix, key, keyAdvice(key, prefix, t, w.config)))
		}
	}
}

func (w *walk) value(value any, t reflect.Type, path string) any {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch typed := value.(type) {
	case nil:
		return nil
	case xconfmap.ExpandedValue:
		typed.Value = w.value(typed.Value, t, path)
		return typed
	case map[string]any:
		if t.Kind() == reflect.Struct {
			w.block(typed, t, path+".")
		}
		return typed
	case []any:
		for i := 0; i < len(typed) && t.Kind() == reflect.Slice; i++ {
			typed[i] = w.value(typed[i], t.Elem(), fmt.Sprintf("%s[%d]", path, i))
		}
		return typed
	}
	tidied, problem := scalar(value, t)
	if text, isText := value.(string); isText {
		if unexpanded := variableProblem(text, t, path); unexpanded != "" {
			problem = unexpanded
		}
	}
	if problem != "" {
		w.Values = append(w.Values, fmt.Errorf("%s: %s", path, problem))
	}
	return tidied
}
