package setup

import (
	"net/url"
	"testing"
)

func FuzzOrganization(f *testing.F) {
	f.Add("https://github.com/orgs/acme/people?q=1")
	f.Add("git@github.com:acme/pager.git")
	f.Fuzz(func(t *testing.T, pasted string) {
		name, err := organization(pasted)
		if url.PathEscape(name) != name || (name == "") != (err != nil || pasted == "") {
			t.Errorf("%q gives %q, %v", pasted, name, err)
		}
	})
}
