package app

import (
	"cmp"
	"os"
	"path/filepath"

	"proofmill/cmd/proofmill/internal/cli"
	"proofmill/internal/operator"
	"proofmill/internal/store/database"
)

// The files that proofmill keeps in its data folder.
const (
	OwnConfigFile = "config.yml"
	PublicKeyFile = database.PublicKeyFile
)

// Installation holds the flags that say where the config and the data folder are.
type Installation struct {
	Config string `type:"path" env:"PROOFMILL_CONFIG" placeholder:"FILE" help:"The operator's config. Default: config.yml in the data folder, if it is there."`
	Data   string `type:"path" env:"PROOFMILL_DATA" placeholder:"DIR" help:"The data folder. Default: ~/.local/share/proofmill."`
}

func (in Installation) DataDir() string {
	home, _ := os.UserHomeDir() // with none, the folder is made below the working one
	share := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	return absolute(cmp.Or(in.Data, filepath.Join(share, "proofmill")))
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// LoadConfig never looks in the working folder, where an untrusted repository could supply a config.
func (in Installation) LoadConfig() (operator.Config, error) {
	path := in.Config
	if own := filepath.Join(in.DataDir(), OwnConfigFile); path == "" && Exists(own) {
		path = own
	}
	cfg, err := operator.Load(path)
	return cfg, cli.Usage(err)
}

func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
