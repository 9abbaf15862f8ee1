# Prints the versions of the package $name in the registry $kind, by asking that registry's own client.
# shellcheck shell=sh disable=SC2154
case $kind in
npm) listed=$(npm view --json -- "$name" versions) && echo "$listed" | tr -d ' ",[]' | xargs ;;
python) python3 -m pip index versions -- "$name" ;;
go) cd "$(mktemp -d)" && go list -m -versions "$name@latest" ;;
cargo)
	# Cargo has no command for this, but keeps the index of each crate that it resolves.
	cd "$(mktemp -d)" || exit
	printf '[package]\nname = "ask"\nversion = "0.0.0"\n[lib]\npath = "lib.rs"\n[dependencies]\n"%s" = "*"\n' "$name" >Cargo.toml
	cargo generate-lockfile --quiet || exit
	find "$CARGO_HOME/registry/index" -type f -iname "$name" -exec grep -aho '"vers": *"[^"]*"' {} + | cut -d'"' -f4 | xargs
	;;
maven)
	# Maven resolves the range of a parent's versions before it needs any plugin, and keeps the list.
	group=${name%%:*} artifact=${name#*:}
	cd "$(mktemp -d)" || exit
	printf '<project><modelVersion>4.0.0</modelVersion><artifactId>ask</artifactId><version>0</version>
		<parent><groupId>%s</groupId><artifactId>%s</artifactId><version>[0,0.0.0.1]</version></parent></project>' "$group" "$artifact" >pom.xml
	mvn -B -q validate >/dev/null 2>&1
	cat "$MAVEN_REPOSITORY/$(echo "$group" | tr . /)/$artifact"/maven-metadata*.xml 2>/dev/null | grep -o '<version>[^<]*' | cut -d'>' -f2 | xargs | grep . ||
		{ echo "No versions of $name were found." && exit 1; }
	;;
esac
