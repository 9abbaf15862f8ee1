package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

func (z *Wizard) beside(name string) string { return filepath.Join(filepath.Dir(z.ConfigFile), name) }

// save writes the config last, so that one never names a secret that is missing.
func (z *Wizard) save() error {
	if _, err := os.Lstat(z.ConfigFile); err == nil {
		return fmt.Errorf("%s has appeared meanwhile; move it away", z.ConfigFile)
	}
	text := fmt.Sprintf("# Written by the set-up page. Relative paths start here.\npublic_url: %q\nforges:\n  - name: %s\n    kind: %s\n    api_url: %q\n    app_id: %d\n    client_id: %q\n",
		z.choice.Home(), forgeName, z.app.Kind, z.app.APIURL, z.app.AppID, z.app.ClientID)
	secrets := []struct{ key, file, value string }{
		{"private_key_file", "app.pem", z.app.PrivateKey}, {"client_secret_file", "client.secret", z.app.ClientSecret},
		{"webhook_secret_file", "webhook.secret", z.app.WebhookSecret},
	}
	if z.polls() {
		text, secrets = text+"    poll: 15s\n", secrets[:2]
	}
	for _, secret := range secrets {
		text += fmt.Sprintf("    %s: %s\n", secret.key, secret.file)
		if err := writePrivate(z.beside(secret.file), secret.value); err != nil {
			return err
		}
	}
	return writePrivate(z.ConfigFile, text+z.choice.agentSettings())
}

// polls also holds when GitHub gave no secret, since no delivery could then be trusted.
func (z *Wizard) polls() bool { return z.choice.PublicURL == "" || z.app.WebhookSecret == "" }

// writePrivate makes a new file of mode 0600, whatever stood there.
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
