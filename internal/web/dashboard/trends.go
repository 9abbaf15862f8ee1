package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"proofmill/internal/judge"
	"proofmill/internal/record/run"
	"proofmill/internal/store/listing"
)

const (
	secondsPerDay = 24 * 60 * 60
	maxDays       = 366
)

// tally sums up the runs of one period, or of one repository, pipeline or model.
type tally struct {
	Name string `json:"name"`
	Runs int    `json:"runs"`
	// Judged counts the runs that were accepted or refused.
	Judged int `json:"judged"`
	// FirstTry counts the runs that were accepted and that no gate ever sent back.
	FirstTry  int     `json:"first_try"`
	Published int     `json:"published"`
	Merged    int     `json:"merged"`
	USD       float64 `json:"usd"`
	// Checks are counted apart from runs, and by their verdict once they have one.
	Checks  int `json:"checks,omitempty"`
	Clean   int `json:"clean,omitempty"`
	Review  int `json:"review,omitempty"`
	Refused int `json:"refused,omitempty"`
}

func isCheck(c listing.Cohort) bool { return c.Pipeline == run.CheckPipeline }

func (t *tally) add(c listing.Cohort) {
	if isCheck(c) {
		t.Checks += c.Runs
		if count := map[judge.Grade]*int{judge.Clean: &t.Clean, judge.Review: &t.Review, judge.Refused: &t.Refused}[c.Verdict]; count != nil {
			*count += c.Runs
		}
		return
	}
	t.Runs, t.Published, t.Merged, t.USD = t.Runs+c.Runs, t.Published+c.Published, t.Merged+c.Merged, t.USD+c.USD
	if c.State == run.Accepted || c.State == run.Refused {
		t.Judged += c.Runs
	}
	if c.State == run.Accepted && c.Refusals == "" {
		t.FirstTry += c.Runs
	}
}

type refusal struct {
	Gate  string `json:"gate"`
	Times int    `json:"times"`
}

// cost is what went to one model, whichever role called it.
type cost struct {
	Model  string  `json:"model"`
	Tokens int64   `json:"tokens"`
	USD    float64 `json:"usd"`
}

type trends struct {
	scope
	Days     int                `json:"days"`
	Total    tally              `json:"total"`
	Periods  []tally            `json:"periods"`
	Refusals []refusal          `json:"refusals"`
	By       map[string][]tally `json:"by"`
	Costs    []cost             `json:"costs"`
	Pipeline string             `json:"-"`
	Model    string             `json:"-"`
	// Pipelines lists the pipelines that the viewer can choose.
	Pipelines []tally `json:"-"`
	// Models lists the models that the viewer can choose.
	Models []tally `json:"-"`
}

func (d *Dashboard) trends(v *visit) (t trends, err error) {
	t = trends{Days: min(cmp.Or(v.number("days"), 30), maxDays), Pipeline: v.FormValue("pipeline"), Model: v.FormValue("model")}
	if t.scope, err = d.scope(v); err != nil {
		return t, err
	}
	firstDay := time.Now().Unix()/secondsPerDay - int64(t.Days) + 1
	filter := listing.Filter{Repos: t.keys(), Since: time.Unix(firstDay*secondsPerDay, 0)}
	cohorts, err := d.Store.Index.Cohorts(v.Context(), filter)
	if err != nil {
		return t, err
	}
	byPipeline := func(c listing.Cohort) string { return orNone(c.Pipeline) }
	byModel := func(c listing.Cohort) string { return orNone(c.Model) }
	t.Pipelines, t.Models = group(runsOf(cohorts), byPipeline), group(runsOf(cohorts), byModel)
	cohorts = slices.DeleteFunc(cohorts, func(c listing.Cohort) bool { return !t.chooses(c.Pipeline, c.Model) })
	names := map[string]string{}
	for _, place := range t.Places {
		names[place.Key] = place.Repo.Name
	}
	t.By = map[string][]tally{
		"repository": group(cohorts, func(c listing.Cohort) string { return names[c.RepoKey] }),
		"pipeline":   group(runsOf(cohorts), byPipeline), "model": group(runsOf(cohorts), byModel),
	}
	t.Refusals = refusals(cohorts)
	t.overTime(cohorts, firstDay)
	bills, err := d.Store.Index.Bills(v.Context(), filter)
	t.Costs = costs(slices.DeleteFunc(bills, func(b listing.Bill) bool { return !t.chooses(b.Pipeline, b.Model) }))
	return t, err
}

func orNone(name string) string { return cmp.Or(name, "none") }

func (t trends) chooses(pipeline, model string) bool {
	return (t.Pipeline == "" || t.Pipeline == orNone(pipeline)) && (t.Model == "" || t.Model == orNone(model))
}

func runsOf(cohorts []listing.Cohort) []listing.Cohort {
	return slices.DeleteFunc(slices.Clone(cohorts), isCheck)
}

func costs(bills []listing.Bill) []cost {
	byModel := map[string]cost{}
	for _, bill := range bills {
		sum := byModel[bill.Called]
		byModel[bill.Called] = cost{bill.Called, sum.Tokens + bill.Tokens, sum.USD + bill.USD}
	}
	sorted := slices.AppendSeq([]cost{}, maps.Values(byModel))
	slices.SortFunc(sorted, func(a, b cost) int { return cmp.Or(cmp.Compare(b.USD, a.USD), strings.Compare(a.Model, b.Model)) })
	return sorted
}

// overTime goes by days, or by weeks where days would be too many to read.
func (t *trends) overTime(cohorts []listing.Cohort, firstDay int64) {
	length := int64(1)
	if t.Days > 45 {
		length = 7
	}
	for day := firstDay; day < firstDay+int64(t.Days); day += length {
		t.Periods = append(t.Periods, tally{Name: time.Unix(day*secondsPerDay, 0).UTC().Format(time.DateOnly)})
	}
	for _, c := range cohorts {
		t.Total.add(c)
		t.Periods[min(int((c.Day-firstDay)/length), len(t.Periods)-1)].add(c)
	}
}

func group(cohorts []listing.Cohort, name func(listing.Cohort) string) []tally {
	groups := map[string]tally{}
	for _, c := range cohorts {
		sum := groups[name(c)]
		sum.Name = name(c)
		sum.add(c)
		groups[sum.Name] = sum
	}
	sorted := slices.AppendSeq([]tally{}, maps.Values(groups))
	slices.SortFunc(sorted, func(a, b tally) int { return cmp.Or(b.Runs-a.Runs, b.Checks-a.Checks, strings.Compare(a.Name, b.Name)) })
	return sorted
}

func refusals(cohorts []listing.Cohort) []refusal {
	times := map[string]int{}
	for _, c := range cohorts {
		for name := range strings.FieldsFuncSeq(c.Refusals, func(r rune) bool { return r == ',' }) {
			times[name] += c.Runs
		}
	}
	sorted := []refusal{}
	for name, n := range times {
		sorted = append(sorted, refusal{name, n})
	}
	slices.SortFunc(sorted, func(a, b refusal) int { return cmp.Or(b.Times-a.Times, strings.Compare(a.Gate, b.Gate)) })
	return sorted
}

func (d *Dashboard) trendsPage(v *visit) error {
	t, err := d.trends(v)
	if err != nil {
		return err
	}
	return v.page("trends", t)
}
