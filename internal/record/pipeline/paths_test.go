package pipeline_test

import (
	"slices"
	"testing"

	"proofmill/internal/record/pipeline"
)

func TestGatesBeforePublishingStandOnEveryWay(t *testing.T) {
	type nodes = map[string]*pipeline.Node
	to := func(names ...string) (edges pipeline.Edges) {
		for _, name := range names {
			edges = append(edges, pipeline.Edge{To: name})
		}
		return edges
	}
	gate := func(name string, next ...string) *pipeline.Node {
		return &pipeline.Node{Gates: []string{name}, Next: to(next...)}
	}
	for _, tc := range []struct {
		name  string
		nodes nodes
		want  []string
	}{
		{"in a row", nodes{"start": gate("scope", "a"), "a": gate("tests", "publish")}, []string{"scope", "tests"}},
		{"on one of two ways", nodes{"start": gate("scope", "a", "publish"), "a": gate("lint", "publish")}, []string{"scope"}},
		{"on both ways", nodes{"start": gate("scope", "a", "b"), "a": gate("lint", "publish"), "b": gate("lint", "publish")}, []string{"scope", "lint"}},
		{"passed by on failure", nodes{"start": {Next: to("a"), OnFailure: to("publish")}, "a": gate("lint", "publish")}, nil},
		{"in a loop", nodes{"start": {Next: to("start", "a")}, "a": gate("tests", "start", "publish")}, []string{"tests"}},
		{"made blocking", nodes{"start": gate("health!", "publish")}, []string{"health!"}},
		{"made blocking on one of two ways", nodes{"start": {Next: to("a", "b")}, "a": gate("health!", "publish"), "b": gate("health", "publish")}, []string{"health"}},
	} {
		tc.nodes["publish"] = &pipeline.Node{Action: pipeline.Publish, Next: to("after")}
		tc.nodes["after"] = gate("necessity")
		flow := pipeline.Pipeline{Start: "start", Nodes: tc.nodes}
		if got := flow.GatesBeforePublishing(); !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}
