package admincmd

import (
	"reflect"

	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/internal/config"
	"proofmill/internal/config/yamlfile"
	"proofmill/internal/operator"
	"proofmill/internal/record/pipeline"
)

var SchemaTypes = map[string]reflect.Type{
	"config": reflect.TypeFor[config.Config](), "pipeline": reflect.TypeFor[pipeline.Pipeline](),
	"step": reflect.TypeFor[pipeline.Step](), "operator": reflect.TypeFor[operator.Config](),
}

type Schema struct {
	Of string `arg:"" enum:"config,pipeline,step,operator" help:"config (the repository's), pipeline, step or operator."`
}

func (Schema) Help() string {
	return cli.Example("proofmill schema pipeline > pipeline.schema.json")
}

func (c Schema) Run() error { return cli.PrintJSON(yamlfile.Schema(SchemaTypes[c.Of])) }
