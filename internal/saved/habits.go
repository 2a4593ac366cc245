package saved

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// Habits are a state that a replay learned, of no cluster in particular. They stay encoded, since an engine makes what
// it recalls its own.
type Habits []byte

// HabitsOf leaves out what was going on when the state was taken: a receiver must see trouble for itself.
func HabitsOf(state engine.State) (Habits, error) { return Encode(withoutTrouble(state)) }

func withoutTrouble(state engine.State) engine.State {
	state.Cluster = verdict.ClusterJudgments{}
	state.Events, state.Groups = nil, slices.Clone(state.Groups)
	state.Topics = slices.Clone(state.Topics)
	for i := range state.Topics {
		state.Topics[i].Judgment = verdict.TopicJudgment{}
	}
	for i := range state.Groups {
		g := &state.Groups[i]
		if j := g.Judgment; j != nil {
			g.Judgment = &verdict.Judgment{Began: j.Began, KnownAlive: j.KnownAlive, ReplacedBy: j.ReplacedBy}
		}
		g.Topics = slices.Clone(g.Topics)
		for j := range g.Topics {
			g.Topics[j].Partitions = nil
		}
	}
	return state
}

// ReadHabits returns the habits in a file, if it is whole.
func ReadHabits(path string) (Habits, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", path)
	}
	habits, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	state, err := Decode(habits)
	if err == nil && state.SavedAt.IsZero() {
		err = errors.New("it holds no habits")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return habits, nil
}

// Beside gives each group to the habits or to a stored state, for an engine to recall both. The store keeps a group
// that it has watched for longer, or whose incident is open.
func (h Habits) Beside(stored engine.State) (habits, rest engine.State, err error) {
	if habits, err = Decode(h); err != nil {
		return engine.State{}, stored, err
	}
	habits = withoutTrouble(habits)
	offered := map[string]*engine.SavedGroup{}
	for i, g := range habits.Groups {
		offered[g.Name] = &habits.Groups[i]
	}
	stored.Groups = slices.DeleteFunc(stored.Groups, func(g engine.SavedGroup) bool {
		if habit := offered[g.Name]; habit != nil && habit.Watched > g.Watched && (g.Judgment == nil || g.Judgment.Incident == nil) {
			return true
		}
		delete(offered, g.Name)
		return false
	})
	habits.Groups = slices.DeleteFunc(habits.Groups, func(g engine.SavedGroup) bool { return offered[g.Name] == nil })
	return habits, stored, nil
}
