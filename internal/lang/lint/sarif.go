package lint

import (
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"
)

// sarifRun is the little of SARIF that an annotation needs.
type sarifRun struct {
	OriginalURIBaseIDs map[string]sarifFile
	Results            []sarifResult
}

type sarifResult struct {
	RuleID, Kind string
	Message      struct{ Text string }
	Suppressions []sarifSuppression
	Locations    []struct {
		PhysicalLocation struct {
			ArtifactLocation sarifFile
			Region           struct{ StartLine int }
		}
	}
}

type sarifSuppression struct{ Status string }

// sarifFile is a URI, which may be relative to a named one.
type sarifFile struct{ URI, URIBaseID string }

// ReadSARIF returns the findings of a SARIF log, or nil if the data is not one.
func ReadSARIF(data []byte) []Finding {
	var log struct{ Runs []sarifRun }
	if json.Unmarshal(data, &log) != nil {
		return nil
	}
	var findings []Finding
	for _, run := range log.Runs {
		for _, result := range run.Results {
			if len(result.Locations) == 0 || !result.isProblem() {
				continue
			}
			at := result.Locations[0].PhysicalLocation
			message := strings.TrimPrefix(result.RuleID+": "+result.Message.Text, ": ")
			findings = append(findings, Finding{Path: run.pathOf(at.ArtifactLocation), Line: max(0, at.Region.StartLine), Message: message})
		}
	}
	return findings
}

// isProblem is false of a check that passed, and of a result that the project has suppressed.
func (r sarifResult) isProblem() bool {
	disputed := slices.ContainsFunc(r.Suppressions, func(s sarifSuppression) bool { return s.Status == "rejected" || s.Status == "underReview" })
	suppressed := len(r.Suppressions) > 0 && !disputed
	return !suppressed && r.Kind != "pass" && r.Kind != "notApplicable"
}

// pathOf follows a file's bases until its path is absolute. A base that the log does not define is the repository's root.
func (r sarifRun) pathOf(file sarifFile) string {
	resolved := ""
	for range len(r.OriginalURIBaseIDs) + 1 {
		uri, err := url.Parse(file.URI)
		if err != nil {
			return ""
		}
		resolved = path.Join(uri.Path, resolved)
		base, defined := r.OriginalURIBaseIDs[file.URIBaseID]
		if !defined || path.IsAbs(resolved) {
			break
		}
		file = base
	}
	return resolved
}
