package prometheus

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/common/model"
)

// A Match narrows the series by their labels.
type Match []matcher

type matcher struct {
	label           model.LabelName
	operator, value string
}

func (m matcher) String() string { return fmt.Sprintf("%s%s%q", m.label, m.operator, m.value) }

func (m Match) names(label model.LabelName) bool {
	return slices.ContainsFunc(m, func(m matcher) bool { return m.label == label })
}

var nextMatcher = regexp.MustCompile(`^\s*([a-zA-Z_]\w*)\s*(=~|!~|!=|=)\s*("(?:[^"\\]|\\.)*"|'[^']*'|[^\s,"']+)\s*(?:,|$)`)

// ParseMatch reads PromQL's label matchers. The braces may be left out, and so may the quotes, which a shell takes away.
func ParseMatch(text string) (match Match, err error) {
	rest := strings.TrimSpace(text)
	if strings.HasPrefix(rest, "{") {
		rest = strings.TrimSuffix(rest[1:], "}")
	}
	for match == nil || strings.TrimSpace(rest) != "" {
		parts := nextMatcher.FindStringSubmatch(rest)
		if parts == nil {
			return nil, fmt.Errorf(`%q is not a list of label matchers: write one such as cluster="prod"`, text)
		}
		value := strings.Trim(parts[3], "'")
		if strings.HasPrefix(parts[3], `"`) {
			if value, err = strconv.Unquote(parts[3]); err != nil {
				return nil, fmt.Errorf(`%s has an escape that PromQL lacks: write \\ for a backslash`, parts[3])
			}
		}
		match, rest = append(match, matcher{model.LabelName(parts[1]), parts[2], value}), rest[len(parts[0]):]
	}
	return match, nil
}
