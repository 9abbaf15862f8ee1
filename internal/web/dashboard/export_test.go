package dashboard

import (
	"regexp"

	"github.com/gorilla/mux"
)

var variable = regexp.MustCompile(`\{(\w+)[^/]*`)

// Routes lists each route's method and path, with values for its variables.
func Routes(values map[string]string) (found [][2]string) {
	_ = (&Dashboard{}).routes().Walk(func(route *mux.Route, _ *mux.Router, _ []*mux.Route) error {
		if path, _ := route.GetPathTemplate(); path != "/static/" {
			methods, _ := route.GetMethods()
			filled := variable.ReplaceAllStringFunc(path, func(part string) string { return values[variable.FindStringSubmatch(part)[1]] })
			found = append(found, [2]string{methods[0], filled})
		}
		return nil
	})
	return found
}
