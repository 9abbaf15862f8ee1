package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

func (z *Wizard) beside(name string) string { return filepath.Join(filepath.Dir(z.ConfigFile), name) }

// save writes the config last, so that a config never names a missing secret.
func (z *Wizard) save() error {
	if _, err := os.Lstat(z.ConfigFile); err == nil {
		return fmt.Errorf("%s has appeared meanwhile; move it away", z.ConfigFile)
	}
	keys, secrets := z.forgeSettings()
	text := fmt.Sprintf("# Written by the set-up page. Relative paths start here.\npublic_url: %q\nforges:\n  - name: %s\n    kind: %[2]s\n%s",
		z.choice.Home(), z.app.Kind, keys)
	if z.polls() {
		text += "    poll: 15s\n"
	}
	for _, secret := range secrets {
		text += fmt.Sprintf("    %s: %s\n", secret.key, secret.file)
		if err := writePrivate(z.beside(secret.file), secret.value); err != nil {
			return err
		}
	}
	return writePrivate(z.ConfigFile, text+z.choice.agentSettings())
}

type secret struct{ key, file, value string }

func (z *Wizard) forgeSettings() (keys string, secrets []secret) {
	if z.choice.OnGitea {
		return fmt.Sprintf("    url: %q\n", z.app.URL), []secret{{"token_file", "gitea.token", z.app.Token}}
	}
	secrets = []secret{{"private_key_file", "app.pem", z.app.PrivateKey}, {"client_secret_file", "client.secret", z.app.ClientSecret}}
	if !z.polls() {
		secrets = append(secrets, secret{"webhook_secret_file", "webhook.secret", z.app.WebhookSecret})
	}
	return fmt.Sprintf("    api_url: %q\n    app_id: %d\n    client_id: %q\n", z.app.APIURL, z.app.AppID, z.app.ClientID), secrets
}

// polls is also true when the forge gave no secret, since no delivery could then be trusted.
func (z *Wizard) polls() bool { return z.choice.PublicURL == "" || z.app.WebhookSecret == "" }

// writePrivate makes a new file of mode 0600, replacing any old file.
func writePrivate(path, content string) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".setup-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
