package listing

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"proofmill/internal/judge"
	"proofmill/internal/store/query"
)

// Filter picks runs, and only from the repositories whose keys are in Repos.
type Filter struct {
	Repos []string
	// State is a run's state, Merged or Closed.
	State string
	// Verdict picks checks.
	Verdict judge.Grade
	Search  string
	Since   time.Time
}

// What became of a run's pull request. A Filter takes either in place of a state.
const (
	Merged = "merged"
	Closed = "closed"
)

var (
	// numbered is a word that names an issue or a pull request, as in #7 or pager#7.
	numbered      = regexp.MustCompile(`^(.*)#([0-9]{1,15})$`)
	commitID      = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	issueAddress  = regexp.MustCompile(`^https?://\S+/([^/]+/[^/]+)/(?:issues|pulls?)/([0-9]+)(?:[/?#].*)?$`)
	commitAddress = regexp.MustCompile(`^https?://\S+/commits?/([0-9a-f]{7,64})(?:[/?#].*)?$`)
	literal       = strings.NewReplacer(`!`, `!!`, `%`, `!%`, `_`, `!_`)
)

// arguments are the values of a query's placeholders.
type arguments []any

func (a *arguments) bind(value any) string {
	*a = append(*a, value)
	return fmt.Sprint("$", len(*a))
}

func (a *arguments) holds(column, text string) string {
	return column + ` LIKE ` + a.bind("%"+literal.Replace(text)+"%") + ` ESCAPE '!'`
}

// matches is the condition for one word of a search.
func (a *arguments) matches(word string) string {
	word = issueAddress.ReplaceAllString(commitAddress.ReplaceAllString(word, "$1"), "$1#$2")
	if commitID.MatchString(word) {
		return a.holds("words", word) + ` OR ` + a.holds("commits", " "+word)
	}
	parts := numbered.FindStringSubmatch(word)
	if parts == nil {
		return a.holds("words", word)
	}
	number, _ := strconv.ParseInt(parts[2], 10, 64) // the pattern holds digits
	return a.bind(number) + ` IN (nullif(issue, 0), nullif(pull, 0)) AND ` + a.holds("words", parts[1]+"#") + ` OR ` + a.holds("words", word+" ")
}

func (f Filter) where() (clause string, args arguments) {
	keys := []string{"''"}
	for _, key := range f.Repos {
		keys = append(keys, args.bind(key))
	}
	// Joining '' keeps the planner off the index of repositories, which would make it sort every run.
	clause = `repo || '' IN (` + strings.Join(keys, ", ") + `)`
	switch f.State {
	case "":
	case Merged:
		clause += ` AND merged = 1`
	case Closed:
		clause += ` AND closed = 1`
	default:
		clause += ` AND state = ` + args.bind(query.AsText(f.State))
	}
	if f.Verdict != "" {
		clause += ` AND verdict = ` + args.bind(string(f.Verdict))
	}
	if !f.Since.IsZero() {
		clause += ` AND created_at >= ` + args.bind(f.Since.UnixMilli())
	}
	words := strings.Fields(fold(f.Search))
	for _, word := range words[:min(len(words), 10)] {
		clause += ` AND (` + args.matches(word) + `)`
	}
	return clause, args
}
