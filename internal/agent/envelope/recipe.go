package envelope

import "github.com/google/jsonschema-go/jsonschema"

// Recipe is a scout's answer when it is asked how the base is set up and tested.
type Recipe struct {
	Report
	Config string `json:"config,omitempty" jsonschema:"The recipe, as YAML for .proofmill/config.yml. Leave it out if you found none that works."`
}

// ForRecipe returns the schema of a Recipe.
func ForRecipe() (Schema, error) {
	root, err := jsonschema.For[Recipe](nil)
	return Schema{root}, err
}
