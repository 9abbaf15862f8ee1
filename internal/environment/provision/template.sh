# Starts every server's script. Making a data folder takes seconds, so the repository's cache keeps a copy of a new one.
# shellcheck shell=sh disable=SC2154
set -e
# fresh_data fills the data folder from that copy, or else by running its arguments.
fresh_data() {
	template=${XDG_CACHE_HOME:-$HOME/.cache}/proofmill-services/$key.tar
	mkdir -m 700 "$data"
	if [ -e "$template" ]; then
		tar -xf "$template" -C "$data"
		return
	fi
	"$@"
	mkdir -p "${template%/*}"
	tar -cf "$template.part" -C "$data" .
	mv "$template.part" "$template"
}
