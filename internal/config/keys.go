package config

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/spelling"
)

// fieldsOf returns the keys of a block, with their types.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	if get, found := reflect.PointerTo(t).MethodByName("Get"); found && strings.HasPrefix(t.Name(), "Optional[") {
		t, fields["enabled"] = get.Type.Out(0).Elem(), reflect.TypeFor[bool]()
	}
	if t.Kind() != reflect.Struct {
		return fields
	}
	for field := range t.Fields() {
		switch key, option, _ := strings.Cut(field.Tag.Get("mapstructure"), ","); {
		case option == "squash":
			maps.Copy(fields, fieldsOf(field.Type))
		case key != "" && key != "-":
			fields[key] = field.Type
		}
	}
	return fields
}

// pathsOf returns the keys of a block at every depth, those nearest the top first.
func pathsOf(t reflect.Type, prefix string) (paths []string) {
	for key, field := range fieldsOf(t) {
		inside := prefix + key + "."
		if field.Kind() == reflect.Slice {
			inside = prefix + key + "[]."
		}
		if field.Kind() == reflect.Slice || field.Kind() == reflect.Pointer {
			field = field.Elem()
		}
		paths = append(paths, prefix+key)
		if key != "metrics" { // their names have dots of their own
			paths = append(paths, pathsOf(field, inside)...)
		}
	}
	slices.SortFunc(paths, func(a, b string) int {
		return cmp.Or(strings.Count(a, ".")-strings.Count(b, "."), len(a)-len(b), strings.Compare(a, b))
	})
	return paths
}

// synonyms are what other Kafka tools call a key.
var synonyms = map[string]string{
	"bootstrap_servers": "brokers", "bootstrap_server": "brokers", "servers": "brokers", "hosts": "brokers",
	"ssl": "tls", "command_config": "client_properties", "consumer_groups": "groups", "group_id": "groups[].name",
	"scrape_interval": "collection_interval", "poll_interval": "collection_interval", "auto_offset_reset": "uncommitted",
	"group_filter": "group_match", "topic_filter": "topic_match", "regex": "groups[].match", "pattern": "groups[].match",
}

var javaSecurityKey = regexp.MustCompile(`(?i)^(security|ssl.|sasl.)|truststore|keystore|jaas`)

// keyAdvice says what to write for a key that a block, which is part of a config, does not have.
func keyAdvice(key, prefix string, block, config reflect.Type) string {
	const inProperties = "Java's keys go into a properties file, which client_properties names"
	siblings, paths := slices.Sorted(maps.Keys(fieldsOf(block))), pathsOf(config, "")
	same := func(name string) bool { return spelling.Distance(key, name) == 0 }
	if strings.Contains(key, ".") && slices.Contains(paths, prefix+key) {
		return "YAML does not split a key at its dots: write each part as a block inside the one before"
	}

	var meant []string
	for synonym, ours := range synonyms {
		if same(synonym) {
			meant = append(meant, ours)
		}
	}
	if i := slices.IndexFunc(siblings, same); i >= 0 {
		meant = []string{prefix + siblings[i]}
	}
	if meant == nil { // the right key in the wrong block
		meant = slices.DeleteFunc(paths, func(path string) bool { return !same(path[strings.LastIndex(path, ".")+1:]) })
	}
	nearest := spelling.Nearest(key, siblings)
	switch {
	case prefix == "metrics." && len(nearest) == 0:
		return "documentation.md lists the metrics"
	case prefix != "metrics." && (strings.Contains(key, ".") || javaSecurityKey.MatchString(key)):
		if len(meant) > 0 {
			return "write " + meant[0] + "; " + inProperties
		}
		return inProperties
	case len(meant) > 0 && !strings.Contains(meant[0], ".") && prefix != "":
		return "write " + meant[0] + ", at the top level"
	case len(meant) > 0:
		return "write " + strings.Join(meant[:min(len(meant), 2)], " or ")
	case len(nearest) > 0:
		return "write " + prefix + nearest[0] + ", if that is what you meant"
	default:
		return "the keys there are " + strings.Join(siblings, ", ")
	}
}
