package config_test

import (
	"strings"
	"testing"

	"proofmill/internal/config"
)

func TestAnImageNamesAServer(t *testing.T) {
	for image, want := range map[string]config.Server{
		"postgres":                             {Kind: config.Postgres, Name: "postgres"},
		"postgres:16-alpine@sha256:ab":         {Kind: config.Postgres, Name: "postgres", Version: "16"},
		"postgis/postgis:15-3.4":               {Kind: config.Postgres, Name: "postgis", Version: "15"},
		"pgvector/pgvector:0.8.0-pg17":         {Kind: config.Postgres, Name: "pgvector", Version: "17"},
		"registry.example:5000/mariadb:11.4.2": {Kind: config.MySQL, Name: "mariadb", Version: "11.4"},
		"valkey/valkey:latest":                 {Kind: config.Redis, Name: "valkey"},
		"mongo":                                {Name: "mongo"},
	} {
		if got, known := config.ServerOf(image); got != want || known != (want.Kind != "") {
			t.Errorf("%s: %+v, %v", image, got, known)
		}
	}
}

func TestMistakesInServicesAndToolchainsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`services: {db: {image: mongo}}`:                "is not an image of Postgres",
		`services: {db: {image: redis, run: x}}`:        "its own run",
		`services: {db: {image: redis, port: 80}}`:      "port 80",
		`services: {db: {run: x, port: 8080}}`:          "only beside image",
		`services: {db: {image: redis, env: {a-b: c}}}`: "cannot name a variable",
		`toolchains: {ruby: "3"}`:                       "unknown toolchain",
		`toolchains: {node: "22; id"}`:                  "is not a version",
	} {
		if _, err := config.Parse([]byte(text), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAVersionKeepsItsLastZero(t *testing.T) {
	cfg, err := config.Parse([]byte("toolchains: {python: 3.10, node: 22}"), nil)
	if err != nil || cfg.Toolchains["python"] != "3.10" || cfg.Toolchains["node"] != "22" {
		t.Errorf("%v, %v", cfg.Toolchains, err)
	}
}
