package main

import (
	"encoding/json"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/replay"
)

func (o *options) replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "replay -", Short: "Show what would have paged", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, _ []string) error {
			result, err := replay.Play(command.Context(), replay.CSV(os.Stdin), replay.Options{Selection: func(interval time.Duration) lag.Selection {
				return lag.Selection{MaxPartitions: 500_000, Default: lag.Policy{DelayTarget: time.Minute, StallAfter: max(3*time.Minute, 2*interval), LearnTarget: true, LearnWindow: true}}
			}})
			if err != nil {
				return err
			}
			return json.NewEncoder(o.stdout).Encode(struct {
				Incidents []replay.Incident `json:"incidents"`
			}{result.Incidents})
		},
	}
	command.Flags().BoolVar(&o.json, "json", false, "print JSON")
	return command
}
