package provision

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proofmill/internal/lang"
)

// standIn answers as micromamba does, and installs a Node that only prints its version.
const standIn = `#!/bin/sh
case $1 in
search) echo '{"result": {"pkgs": [{"version": "901.1.0"}, {"version": "901.2.0"}, {"version": "902.0.0"}]}}' ;;
create) mkdir -p "$5/bin" && printf '#!/bin/sh\necho v%s\n' "${6#*==}" >"$5/bin/node" && chmod +x "$5/bin/node" ;;
esac
`

func TestAVersionIsInstalledOnceOrElseNamed(t *testing.T) {
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, Installer), []byte(standIn), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":/usr/bin:/bin")
	dir, installs := t.TempDir(), 0
	for _, tc := range []struct {
		version, got, missing string
		mayDownload           bool
	}{
		{"901", "", "turned installing off", false},
		{"901", "901.2.0", "", true},
		{"901", "901.2.0", "", false},
		{"903", "", "no such version", true},
	} {
		p := Provider{Dir: dir, MayDownload: tc.mayDownload, Announce: func(string) { installs++ }}
		out, err := p.Provide(t.Context(), lang.PinOf("node").Series(".nvmrc", tc.version, 1), nil)
		said := strings.Join(out.Missing(nil), " ")
		if err != nil || tc.got != "" && out.Versions["node"] != tc.got || !strings.Contains(said, tc.missing) || (said == "") != (tc.missing == "") {
			t.Errorf("%+v: %v, %q, %v", tc, out.Versions, said, err)
		}
	}
	if installs != 1 {
		t.Errorf("%d installs, want one", installs)
	}
}
