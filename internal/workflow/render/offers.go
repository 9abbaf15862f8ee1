package render

import (
	"slices"

	"proofmill/internal/workflow/command"
)

// Offers reports whether a command would move the run on. A template suggests a command only behind Offers or Takes.
func (v View) Offers(name command.Name) bool { return slices.Contains(command.Offers(v.Run), name) }

// Takes reports whether the run would carry out a command.
func (v View) Takes(name command.Name) bool { return command.Against(v.Run, name) == "" }

// HasWayOn reports whether there is something for a person to do.
func (v View) HasWayOn() bool { return v.Stop != nil || v.PullClosed || len(command.Offers(v.Run)) > 0 }

// CanBeWaived reports whether waivers could let a check's commit pass. A run's own are among its Offers.
func (v View) CanBeWaived() bool { return command.CanBeWaived(v.Run) }
