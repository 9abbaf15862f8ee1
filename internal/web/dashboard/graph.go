package dashboard

import (
	"fmt"
	"slices"

	"proofmill/internal/record/pipeline"
	"proofmill/internal/record/run"
)

// The graph's measures, in pixels.
const (
	boxWidth, boxHeight = 108, 30
	rowPitch, colPitch  = 48, 140
	arcRoom             = 44
)

// graph is a pipeline drawn with its usual path down the first column, and its detours in a second.
type graph struct {
	Width, Height int
	Boxes         []box
	Arrows        []arrow
}

type box struct {
	Name, Status string
	// Step is the node's latest visit.
	Step int
	// Visits counts the node's visits.
	Visits int
	// Explained is set when the latest visit failed and stored a report.
	Explained   bool
	column, row int
}

func (b box) X() int { return arcRoom + b.column*colPitch }
func (b box) Y() int { return 4 + b.row*rowPitch }

func (b box) Label() string {
	if letters := []rune(b.Name); len(letters) > 11 {
		return string(letters[:10]) + "…"
	}
	return b.Name
}

type arrow struct {
	Path           string
	Failure, Taken bool
}

func drawGraph(r run.Run, bars []bar) (g graph) {
	if r.Setup == nil {
		return g
	}
	g.place(r.Setup.Pipeline)
	taken := map[[2]string]bool{}
	for i, b := range bars {
		if at := g.find(b.Node); at != nil {
			at.Status, at.Step, at.Visits = b.Status(), b.Index, at.Visits+1
			at.Explained = b.Failed && b.Reported
		}
		if i > 0 {
			taken[[2]string{bars[i-1].Node, b.Node}] = true
		}
	}
	if at := g.find(r.Node); at != nil && r.State == run.Waiting {
		at.Status = string(run.Waiting)
	}
	for _, from := range g.Boxes {
		node := r.Setup.Pipeline.Nodes[from.Name]
		for i, edge := range slices.Concat(node.Next, node.OnFailure) {
			if to := g.find(edge.To); to != nil {
				g.Arrows = append(g.Arrows, arrow{route(from, *to), i >= len(node.Next), taken[[2]string{from.Name, to.Name}]})
			}
		}
		g.Width, g.Height = max(g.Width, from.X()+boxWidth+8+from.column*16), max(g.Height, from.Y()+boxHeight+4)
	}
	return g
}

func (g *graph) find(name string) *box {
	if i := slices.IndexFunc(g.Boxes, func(b box) bool { return b.Name == name }); i >= 0 {
		return &g.Boxes[i]
	}
	return nil
}

func (g *graph) place(flow *pipeline.Pipeline) {
	// A node's last edge is the one taken when no condition holds.
	for _, name := range []string{flow.Start, flow.AfterMerge} {
		for flow.Nodes[name] != nil && g.find(name) == nil {
			g.Boxes = append(g.Boxes, box{Name: name, row: len(g.Boxes)})
			if next := flow.Nodes[name].Next; len(next) > 0 {
				name = next[len(next)-1].To
			}
		}
	}
	freeRow := 0
	for _, name := range flow.Order(flow.Start, flow.AfterMerge) {
		for _, edge := range slices.Concat(flow.Nodes[name].Next, flow.Nodes[name].OnFailure) {
			if flow.Nodes[edge.To] != nil && g.find(edge.To) == nil {
				row := max(freeRow, g.find(name).row)
				g.Boxes, freeRow = append(g.Boxes, box{Name: edge.To, column: 1, row: row}), row+1
			}
		}
	}
}

func route(from, to box) string {
	fromY, toY := from.Y()+boxHeight/2, to.Y()+boxHeight/2
	switch {
	case from.column == to.column && to.row == from.row+1:
		return fmt.Sprintf("M%d %dV%d", from.X()+boxWidth/2, from.Y()+boxHeight, to.Y())
	case from.column < to.column:
		return fmt.Sprintf("M%d %dL%d %d", from.X()+boxWidth, fromY-4, to.X(), toY-4)
	case from.column > to.column:
		return fmt.Sprintf("M%d %dL%d %d", from.X(), fromY, to.X()+boxWidth, toY+7)
	}
	x, bulge := from.X(), -min(14+10*max(from.row-to.row, to.row-from.row), arcRoom+8)
	if from.column > 0 {
		x, bulge = x+boxWidth, 28
	}
	return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x, fromY-6, x+bulge, fromY-6, x+bulge, toY+6, x, toY+6)
}
