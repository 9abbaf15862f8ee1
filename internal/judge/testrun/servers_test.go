package testrun

import (
	"fmt"
	"testing"

	"proofmill/internal/config"
)

func TestAServerIsStartedForWhatItsClientsSay(t *testing.T) {
	const postgres, redis = "map[postgres:{  postgres map[] 0}]", "map[redis:{  redis map[] 0}]"
	for said, want := range map[string]string{
		"Error: connect ECONNREFUSED ::1:5432":                                                  postgres,
		"dial tcp 127.0.0.1:5432: connect: connection refused":                                  postgres,
		`connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused`: postgres,
		`connection to server on socket "/var/run/postgresql/.s.PGSQL.5432" failed`:             postgres,
		"Error 111 connecting to localhost:6379. Connection refused.":                           redis,
		"dial tcp [::1]:6379: connect: connection refused":                                      redis,
		"connect ECONNREFUSED 127.0.0.1:54321":                                                  "map[]",
		"connect ECONNREFUSED db.example:5432":                                                  "map[]",
		`expected "localhost:5432" to equal "localhost:1"`:                                      "map[]",
		`database "shop" does not exist`:                                                        "map[]",
	} {
		if got, added := askedFor(&Run{Output: said}, nil); fmt.Sprint(got) != want || added != (len(got) > 0) {
			t.Errorf("%s: %v", said, got)
		}
	}
}

func TestPostgresGetsOneRoleAndAFewDatabases(t *testing.T) {
	servers := config.Servers{config.Postgres: {Image: config.Postgres}}
	for _, step := range [][2]string{
		{`role "shop"`, "true"}, {`database \"carts\"`, "true"}, {`role "other"`, "false"}, {`database "a b"`, "false"}, {`database "carts"`, "false"},
		{`database "a"`, "true"}, {`database "b"`, "true"}, {`database "c"`, "true"}, {`database "d"`, "false"},
	} {
		var added bool
		if servers, added = askedFor(&Run{Output: step[0] + " does not exist"}, servers); fmt.Sprint(added) != step[1] {
			t.Errorf("%s: added is %v", step[0], added)
		}
	}
	if env := fmt.Sprint(servers[config.Postgres].Env); env != "map[POSTGRES_MULTIPLE_DATABASES:carts,a,b,c POSTGRES_USER:shop]" {
		t.Error(env)
	}
}
