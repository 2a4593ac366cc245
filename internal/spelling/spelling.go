// Package spelling finds the name that someone meant to type.
package spelling

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

var separators = strings.NewReplacer("_", "", "-", "", ".", "", " ", "")

func letters(name string) string { return separators.Replace(strings.ToLower(name)) }

// Distance counts the edits between two names. Case and the separators between words cost nothing.
func Distance(a, b string) int { return levenshtein.ComputeDistance(letters(a), letters(b)) }

// Nearest returns the names that are a slip or two from the typed one, the nearest first, and then those that hold it
// or are part of it.
func Nearest(typed string, names []string) []string {
	type candidate struct {
		name     string
		distance int
	}
	var near []candidate
	text := letters(typed)
	for _, name := range names {
		other, distance := letters(name), Distance(typed, name)
		partOf := min(len(text), len(other)) >= 3 && (strings.Contains(other, text) || strings.Contains(text, other))
		if partOf || distance <= min((len(text)+2)/3, 3) {
			near = append(near, candidate{name, distance})
		}
	}
	slices.SortFunc(near, func(a, b candidate) int { return cmp.Or(a.distance-b.distance, strings.Compare(a.name, b.name)) })
	nearest := make([]string, len(near))
	for i, c := range near {
		nearest[i] = c.name
	}
	return nearest
}
