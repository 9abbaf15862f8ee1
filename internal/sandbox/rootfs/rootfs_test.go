package rootfs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"proofmill/internal/sandbox/hostfs"
)

// tree makes a folder of executable files, and of links, which are written "name -> path in the folder".
func tree(t *testing.T, entries ...string) string {
	dir := hostfs.Resolve(t.TempDir())
	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil && isLink {
			err = os.Symlink(filepath.Join(dir, target), path)
		} else if err == nil {
			err = os.WriteFile(path, nil, 0o755)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

var hints = Hints{InstallSigns: []string{"lib"}, Programs: []string{"go"}, PackageFolders: []string{"node_modules"}}

func TestAToolchainsLinkInTheSystemsFolderIsFollowed(t *testing.T) {
	dir := tree(t, "bin/go -> cache/go/bin/go", "cache/go/bin/go", "cache/go/lib/std", "bin/notes -> other/bin/notes", "other/bin/notes", "other/lib/private")
	defer func(usual []string) { systemBins = usual }(systemBins)
	systemBins = []string{dir + "/bin"}
	t.Setenv("PATH", dir+"/bin")
	if v := Host(nil, nil, hints); !v.shows(dir+"/cache/go/lib/std") || v.shows(dir+"/other/bin/notes") {
		t.Errorf("want Go's whole installation and no other, got %v", v.paths)
	}
}

func TestOnlyTheLibraryFoldersThatAreShownArePassedOn(t *testing.T) {
	dir := tree(t, "python/bin/python3", "python/lib/libpython.so", "private/libother.so")
	t.Setenv("PATH", dir+"/python/bin")
	t.Setenv("LD_LIBRARY_PATH", dir+"/private:"+dir+"/python/lib")
	if env := Host(nil, nil, hints).Env(); !slices.Contains(env, "LD_LIBRARY_PATH="+dir+"/python/lib") {
		t.Error(env)
	}
}

func TestAnImageLeavesRoomAndNoneOfItsLinksLeadsToAMount(t *testing.T) {
	dir := tree(t, "usr/bin/sh", "bin -> usr/bin", "etc/passwd", "etc/ssl/cert", "tmp/old", "var -> elsewhere")
	plan, err := Image{Dir: dir}.Around([]string{"/tmp", "/etc/passwd", "/var/tmp"})
	mounts, links := []Mount{{Source: "/usr", Target: "/usr"}, {Source: "/etc/ssl", Target: "/etc/ssl"}}, []Mount{{Source: dir + "/usr/bin", Target: "/bin"}}
	if err != nil || !slices.Equal(plan.Mounts, mounts) || !slices.Equal(plan.Links, links) {
		t.Errorf("%+v, %v", plan, err)
	}
}

func TestAnAgentIsShownInAnImageWithoutHidingAnyOfIt(t *testing.T) {
	const packages = "local/lib/node_modules/"
	host := tree(t, "local/bin/agent -> "+packages+"agent/cli.js", packages+"agent/cli.js", packages+"npm/index.js", "local/bin/node")
	image := tree(t, host+"/"+packages+"npm/index.js", host+"/local/bin/node")
	plan, err := Host(nil, nil, hints).InImage(Image{Dir: image}).Plan(Request{Programs: []string{host + "/local/bin/agent", host + "/local/bin/node"}})
	var shown []string
	for _, m := range plan.Mounts {
		if m.Target != processors {
			shown = append(shown, strings.TrimPrefix(m.Target, host+"/"))
		}
	}
	if err != nil || len(plan.Links) > 0 || !slices.Equal(shown, []string{"local/bin/agent", packages + "agent"}) {
		t.Errorf("%v, %v, %v", shown, plan.Links, err)
	}
}
