package main

import (
	"reflect"

	"proofmill/internal/config"
	"proofmill/internal/config/yamlfile"
	"proofmill/internal/operator"
	"proofmill/internal/record/pipeline"
)

var schemaTypes = map[string]reflect.Type{
	"config": reflect.TypeFor[config.Config](), "pipeline": reflect.TypeFor[pipeline.Pipeline](),
	"step": reflect.TypeFor[pipeline.Step](), "operator": reflect.TypeFor[operator.Config](),
}

type schemaCommand struct {
	Of string `arg:"" enum:"config,pipeline,step,operator" help:"config (the repository's), pipeline, step or operator."`
}

func (schemaCommand) Help() string {
	return example("proofmill schema pipeline > pipeline.schema.json")
}

func (c schemaCommand) Run() error { return printJSON(yamlfile.Schema(schemaTypes[c.Of])) }
