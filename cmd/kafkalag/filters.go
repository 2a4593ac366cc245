package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// A filter is a flag that goes to the API as a query parameter.
type filter struct{ flag, parameter, usage string }

var teamFilter = filter{"team", "team", "only those of this `team`"}

// withFilters adds flags, and returns what reads them.
func withFilters(command *cobra.Command, filters ...filter) (query func() (url.Values, error)) {
	flags := command.Flags()
	for _, f := range filters {
		flags.String(f.flag, "", f.usage)
	}
	return func() (url.Values, error) {
		values := url.Values{}
		for _, f := range filters {
			switch flag := flags.Lookup(f.flag); {
			case !flag.Changed:
			case flag.Value.String() == "": // an unset variable must not pick everything
				return nil, fmt.Errorf("--%s is empty", f.flag)
			default:
				values.Set(f.parameter, flag.Value.String())
			}
		}
		return values, nil
	}
}

// ofReceiver completes a command that asks about the past, which only a receiver has.
func (o *options) ofReceiver(command *cobra.Command, work func(context.Context, *source, url.Values) error, filters ...filter) *cobra.Command {
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.url, "url", "", "ask the receiver at this `address`; "+tokenVariable+" may hold a bearer token")
	flags.BoolVar(&o.json, "json", false, "print what the JSON API would")
	query := withFilters(command, filters...)
	command.Args, command.ValidArgsFunction = cobra.NoArgs, cobra.NoFileCompletions
	command.RunE = func(command *cobra.Command, _ []string) error {
		if strings.TrimSpace(o.url) == "" {
			return errors.New("only a running receiver remembers the past: name one, as in --url http://localhost:9099")
		}
		values, err := query()
		if err != nil {
			return err
		}
		if date, err := time.Parse(time.DateOnly, values.Get("since")); err == nil {
			values.Set("since", date.Format(time.RFC3339))
		}
		s, err := receiverSource(o.url, defaultLookTimeout)
		if err != nil {
			return err
		}
		defer s.close()
		return work(command.Context(), s, values)
	}
	return command
}
