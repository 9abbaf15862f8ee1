package ci

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/rhysd/actionlint"
)

// serverAction is an action that starts a server, in place of a job's service.
type serverAction struct {
	image string
	// version and port name its inputs.
	version, port string
	// variables maps the image's variables to an input each, with its default after "=".
	variables map[string]string
}

var serverActions = map[string]serverAction{
	"supercharge/redis-github-action": {image: "redis", version: "redis-version", port: "redis-port"},
	"shogo82148/actions-setup-redis":  {image: "redis", version: "redis-version", port: "redis-port"},
	"ikalnytskyi/action-setup-postgres": {image: "postgres", version: "postgres-version", port: "port", variables: map[string]string{
		"POSTGRES_USER": "username=postgres", "POSTGRES_PASSWORD": "password=postgres", "POSTGRES_DB": "database=postgres",
	}},
}

func (r stepReader) noteServer(action string, inputs map[string]*actionlint.Input) {
	server, starts := serverActions[action]
	if !starts {
		return
	}
	given := func(input string) (value string) {
		name, otherwise, _ := strings.Cut(input, "=")
		if inputs[name] != nil {
			value, _ = r.in.expand(inputs[name].Value)
		}
		return cmp.Or(value, otherwise)
	}
	service := Service{Name: server.image, Image: server.image + ":" + cmp.Or(given(server.version), "latest"), Env: map[string]string{}}
	service.Port, _ = strconv.Atoi(given(server.port)) // none is the image's own
	for variable, input := range server.variables {
		service.Env[variable] = given(input)
	}
	r.job.Services = append(r.job.Services, service)
}
