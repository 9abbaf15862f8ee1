package all_test

import (
	"strings"
	"testing"

	"proofmill/internal/lang"
)

func TestMavenGoesAsFarAsItsModulesNeed(t *testing.T) {
	needing := func(more string) string {
		return "<dependencies><dependency><artifactId>core</artifactId>" + more + "</dependency></dependencies>"
	}
	plugin := func(name, more string) string {
		return "<build><plugins><plugin><artifactId>" + name + "</artifactId>" + more + "</plugin></plugins></build>"
	}
	const unpacks = "<configuration><artifactItems><artifactItem><artifactId>core</artifactId></artifactItem></artifactItems></configuration>"
	for _, tc := range []struct{ core, app, want string }{
		{"", needing(""), "test"},
		{"", needing("<type>test-jar</type>"), "test"},
		{"", needing("") + plugin("maven-shade-plugin", ""), "test"},
		{plugin("maven-shade-plugin", ""), needing(""), "package"},
		{"", needing("<classifier>all</classifier>"), "package"},
		{"", needing("<type>zip</type>"), "package"},
		{"", plugin("core", ""), "package"},
		{"", plugin("maven-dependency-plugin", "<executions><execution>"+unpacks+"</execution></executions>"), "package"},
	} {
		p := files{
			"pom.xml":      "<project><modules><module>core</module><module>app</module></modules></project>",
			"core/pom.xml": "<project><artifactId>core</artifactId>" + tc.core + "</project>",
			"app/pom.xml":  "<project><artifactId>app</artifactId>" + tc.app + "</project>", "app/src/test/java/ATest.java": "",
		}.detect(&lang.Tree{})
		if p.TestCommand() != "mvn "+tc.want || strings.Contains(p.SetupCommand(), "package") != (tc.want == "package") {
			t.Errorf("%+v: %s, after %s", tc, p.TestCommand(), p.SetupCommand())
		}
	}
}
