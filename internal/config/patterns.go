package config

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

var (
	// onlyWildcards is a name with no sign of a regexp in it but * and ?.
	onlyWildcards = regexp.MustCompile(`^[\pL\pN_.:/@ *?-]+$`)
	bareStar      = regexp.MustCompile(`(^|[^.])\*`)
	// pointless is what nobody means as a regexp: a repeat of nothing, or an optional character that ends an open pattern.
	pointless = regexp.MustCompile(`^\^?[*?]|[^.]\*$|[-_](\*\$|\?+)$|[^.]\?\?`)
	grouped   = regexp.MustCompile(`^(\^?)\(([^()]*)\)(\$?)$`)
)

// glob reports whether a pattern was meant as a glob, or a list of globs, and returns the regexp that does what was meant.
// As a regexp, pay-* also fits payments, and _* fits everything.
func glob(pattern string) (meant string, isGlob bool) {
	var before, after string
	if group := grouped.FindStringSubmatch(pattern); group != nil {
		before, pattern, after = group[1], group[2], group[3]
	}
	if strings.ContainsAny(pattern, "(){}") {
		return "", false
	}
	parts := strings.FieldsFunc(pattern, func(r rune) bool { return r == '|' || r == ',' })
	for i, part := range parts {
		part = before + strings.TrimSpace(part) + after
		name := strings.TrimSuffix(strings.TrimPrefix(part, "^"), "$")
		bare := name == part && !strings.Contains(name, ".*")
		if parts[i] = part; onlyWildcards.MatchString(name) && (pointless.MatchString(part) || bare && bareStar.MatchString(name)) {
			parts[i], isGlob = globAsRegexp(name), true
		}
	}
	return strings.Join(parts, "|"), isGlob
}

func globAsRegexp(wildcards string) string {
	if strings.Trim(wildcards, "*") == "" {
		return ".*"
	}
	whole := "^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(wildcards)) + "$"
	return strings.TrimSuffix(strings.TrimPrefix(whole, "^.*"), ".*$")
}

// fitsAllByAccident reports whether a pattern fits every name only because all of it is optional, as [0-9]* and tmp| are.
func fitsAllByAccident(pattern *regexp.Regexp) bool {
	return pattern.MatchString("") && pattern.MatchString("\x00") && !strings.Contains(pattern.String(), ".*") && len(pattern.String()) > 1
}

var regexpSigns = regexp.MustCompile(`^\^|\$$|\.[*+]|\\[dw.]|\[\w-\w\]`)

// nameProblem says what to write for a pattern that stands where a group's name belongs.
func nameProblem(name string) string {
	meant, isGlob := glob(name)
	switch {
	case isGlob:
	case regexpSigns.MatchString(name):
		meant = name
	case strings.Contains(name, "*") || strings.HasSuffix(name, "?"):
		meant = globAsRegexp(name)
	default:
		return ""
	}
	return fmt.Sprintf("%q is a glob or a regexp, and name takes one group's exact name: write match: '%s'", name, meant)
}

// covers reports whether the first pattern is sure to fit every name that the second does.
func covers(first, second *regexp.Regexp) bool {
	if first.String() == second.String() || slices.Contains([]string{".", ".*", ".+", "^.*", "^.+", "^.*$", "^.+$"}, first.String()) {
		return true
	}
	// Every name that the second fits holds its leading text. So it is enough that the first fits that text, wherever it stands.
	outer, _ := syntax.Parse(strings.TrimSuffix(first.String(), ".*$"), syntax.Perl)
	inner, _ := syntax.Parse(second.String(), syntax.Perl)
	if outer == nil || inner == nil || has(outer, syntax.OpEndText, syntax.OpEndLine, syntax.OpWordBoundary, syntax.OpNoWordBoundary) {
		return false
	}
	steps := []*syntax.Regexp{inner}
	if inner.Op == syntax.OpConcat {
		steps = inner.Sub
	}
	if steps[0].Op == syntax.OpBeginText && len(steps) > 1 {
		steps = steps[1:]
	} else if has(outer, syntax.OpBeginText, syntax.OpBeginLine) {
		return false
	}
	return steps[0].Op == syntax.OpLiteral && steps[0].Flags&syntax.FoldCase == 0 && first.MatchString(string(steps[0].Rune))
}

func has(pattern *syntax.Regexp, ops ...syntax.Op) bool {
	return slices.Contains(ops, pattern.Op) || slices.ContainsFunc(pattern.Sub, func(sub *syntax.Regexp) bool { return has(sub, ops...) })
}
