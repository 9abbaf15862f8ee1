package git

import (
	"context"
	"strconv"
	"strings"
)

// Stat is how much of one file changed.
type Stat struct {
	Path string `json:"path"`
	// From is the old path of a file that was moved.
	From    string `json:"from,omitempty"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Binary is set when lines were not counted.
	Binary bool `json:"binary,omitempty"`
}

// Stats counts the lines that change between two commits or trees.
func (r *Repo) Stats(ctx context.Context, from, to string) (stats []Stat, err error) {
	out, err := r.git().run(ctx, "diff-tree", "-r", "-z", "-M", "--numstat", "--no-ext-diff", "--no-textconv", from, to)
	if err != nil {
		return nil, err
	}
	for fields := splitNUL(out); len(fields) > 0; fields = fields[1:] {
		added, rest, _ := strings.Cut(fields[0], "\t")
		removed, path, _ := strings.Cut(rest, "\t")
		stat := Stat{Path: path, Binary: added == "-"}
		stat.Added, _ = strconv.Atoi(added) // a binary file has a dash
		stat.Removed, _ = strconv.Atoi(removed)
		if path == "" && len(fields) > 2 {
			stat.From, stat.Path, fields = fields[1], fields[2], fields[2:]
		}
		stats = append(stats, stat)
	}
	return stats, nil
}
