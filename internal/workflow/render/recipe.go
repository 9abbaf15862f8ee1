package render

import (
	"proofmill/internal/config"
	"proofmill/internal/record/run"
)

// Setback is why the base cannot be tested, with the config that says what was tried.
type Setback struct{ Cause, Output, Config string }

// RecipePrompt asks for a recipe. It holds nothing of the request, since its reader has a network.
func RecipePrompt(tried Setback) (string, error) {
	return whole(prompts, "recipe", struct {
		Setback
		Tag   string
		Limit int
	}{tried, "data-" + run.Digest([]byte(tried.Cause + tried.Output + tried.Config))[:12], config.MaxProposal})
}
