# Starts Redis or Valkey, with nothing kept on disk.
# shellcheck shell=sh disable=SC2154
export LC_ALL=C # Redis does not start with a locale that an image lacks
mkdir "$data"
"$server" --port "$port" --bind 127.0.0.1 --dir "$data" --save '' --requirepass "${REDIS_PASSWORD:-${VALKEY_PASSWORD:-}}" >"$data.log" 2>&1 || {
	cat "$data.log"
	exit 1
}
