package prometheus

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/replay"
)

// A cluster makes sure that all sources watch the same Kafka. Labels cannot tell that alone: two values of instance
// may be two replicas, one pod after another, or two clusters. So their ends must agree too.
type cluster struct {
	match  Match
	before map[model.Fingerprint]*source // of the last page that had any
	agreed map[[2]model.Fingerprint]bool
}

// clusterLabel fits the labels that are taken at their word, unless a Match names them.
var clusterLabel = regexp.MustCompile(`cluster|namespace$|^env(ironment)?$`)

func (c *cluster) admit(p *page) error {
	if len(p.sources) == 0 {
		return nil
	}
	sources := slices.SortedFunc(maps.Values(p.sources), func(a, b *source) int { return cmp.Compare(a.labels.String(), b.labels.String()) })
	others := slices.Clone(sources)
	for id, s := range c.before {
		if p.sources[id] == nil {
			others = append(others, s)
		}
	}
	agreed := map[[2]model.Fingerprint]bool{}
	for i, a := range sources {
		for _, b := range others[i+1:] {
			pair := [2]model.Fingerprint{a.id, b.id}
			if agreed[pair] = c.agreed[pair]; agreed[pair] {
				continue
			}
			named := slices.DeleteFunc(differences(a, b), func(label model.LabelName) bool {
				return a.labels[label] == "" || b.labels[label] == "" || !clusterLabel.MatchString(string(label)) || c.match.names(label)
			})
			if len(named) > 0 {
				return severalClusters(named, others)
			}
			same, decided := sameEnds(a, b, p.step)
			if agreed[pair] = same; decided && !same {
				return severalClusters(differences(a, b), others)
			}
		}
	}
	c.before, c.agreed = p.sources, agreed
	return nil
}

func differences(a, b *source) []model.LabelName {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a.labels.Merge(b.labels))), func(label model.LabelName) bool {
		return a.labels[label] == b.labels[label]
	})
}

func severalClusters(labels []model.LabelName, sources []*source) error {
	const mostValues = 6
	var (
		told    []string
		example matcher
	)
	for _, label := range labels {
		values := map[string]bool{}
		for _, s := range sources {
			values[string(s.labels[label])] = true
		}
		sorted := slices.Sorted(maps.Keys(values))
		if told = append(told, fmt.Sprintf("%s %q", label, sorted[:min(len(sorted), mostValues)])); example.label == "" || label == model.JobLabel {
			example = matcher{label, "=", sorted[0]} // a job outlasts its instances
		}
	}
	return fmt.Errorf("it has series of several clusters, which differ in %s: choose one, as with --match '%s'", strings.Join(told, " and "), example)
}

// sameEnds reports whether two sources have partitions in common, on most of which neither falls behind the other.
// A few may, where a topic was made anew.
func sameEnds(a, b *source, step time.Duration) (same, decided bool) {
	var common, compared, behind int
	for p, ours := range a.ends {
		theirs := b.ends[p]
		if theirs == nil {
			continue
		}
		common++
		ourTrials, ourLosses := trails(ours, theirs, step)
		theirTrials, theirLosses := trails(theirs, ours, step)
		if ourTrials+theirTrials > 0 {
			compared++
		}
		if 2*ourLosses > ourTrials || 2*theirLosses > theirTrials {
			behind++
		}
	}
	if common == 0 {
		return false, len(a.ends) > 0 && len(b.ends) > 0 && (!a.sharded || !b.sharded)
	}
	return compared > 0 && 3*behind <= compared, compared > 0
}

// trails counts how often a track could be held against what another showed earlier, and how often it was lower.
// Earlier is by the skew, or by half of a track that is too short for that.
func trails(t, other *track, step time.Duration) (trials, losses int) {
	has := func(value int64) bool { return value != absent }
	first, last := slices.IndexFunc(other.values, has), len(t.values)-1
	for last >= 0 && !has(t.values[last]) {
		last--
	}
	shift := int(t.start.Sub(other.start) / step)
	back := max(int(replay.Skew/step), 2)
	if span := shift + last - first; shift == 0 && span < back && first == slices.IndexFunc(t.values, has) {
		back = max(span/2, 1)
	}
	shown, next := int64(absent), 0
	for i, value := range t.values {
		for ; next < len(other.values) && next <= shift+i-back; next++ {
			if has(other.values[next]) {
				shown = other.values[next]
			}
		}
		if has(value) && has(shown) && max(value, shown) > 0 {
			if trials++; value < shown {
				losses++
			}
			shown = absent // each of the other's values counts once
		}
	}
	return trials, losses
}
