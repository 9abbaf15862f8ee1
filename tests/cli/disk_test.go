//go:build integration

package cli_test

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"proofmill/internal/testkit/harness"
	"proofmill/internal/testkit/testenv"
)

// onSmallDisk checks a change whose test writes 2 MB, with only $2 KiB free for the data folder.
const onSmallDisk = `git init -q -b main repo && cd repo && git config user.name a && git config user.email a@example.com
mkdir test && echo "require('node:test')('a', () => {})" > test/a.test.js && git add -A && git commit -qm base && git checkout -qb work
echo "require('node:test')('b', () => require('fs').writeFileSync('out', Buffer.alloc(2e6)))" > test/b.test.js && git add -A && git commit -qm test
mkdir ../disk && mount -t tmpfs -o size=40m none ../disk || exit
export PROOFMILL_DATA=$PWD/../disk/data
"$1" check --base main --head main >/dev/null 2>&1
head -c $(( ($(df -k --output=avail ../disk | tail -1) - $2) * 1024 )) /dev/zero > ../disk/filler
exec "$1" check --base main`

func TestACheckNamesAFullDiskAndBlamesNoChangeForIt(t *testing.T) {
	testenv.Need(t, "node")
	unshare, binary := testenv.Need(t, "unshare"), harness.Binary(t)
	for _, free := range []int{100, 200, 300, 1500} {
		// A check that waits for the disk takes five minutes.
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		cmd := exec.CommandContext(ctx, unshare, "--mount", "sh", "-c", onSmallDisk, "sh", binary, fmt.Sprint(free))
		cmd.Dir = harness.Dir(t)
		out, err := cmd.CombinedOutput()
		cancel()
		if err == nil || !strings.Contains(string(out), "disk is full") || strings.Contains(string(out), "Refused") {
			t.Errorf("with %d KiB free: %v\n%s", free, err, out)
		}
	}
}
