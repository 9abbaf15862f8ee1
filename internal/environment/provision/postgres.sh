# Starts Postgres as its image would.
# shellcheck shell=sh disable=SC2154
user=${POSTGRES_USER:-${POSTGRESQL_USERNAME:-postgres}}
password=${POSTGRES_PASSWORD:-${POSTGRESQL_PASSWORD:-}}
database=${POSTGRES_DB:-${POSTGRESQL_DATABASE:-$user}}
method=${POSTGRES_HOST_AUTH_METHOD:-md5}
# The project's own settings for clients must not steer the server.
unset PGDATA PGPORT PGHOST PGUSER PGDATABASE PGOPTIONS

sql() { printf '%s\n' "$2" | "$server" --single -D "$data" -F -c exit_on_error=on "$1"; }
initialise() {
	locale=$(locale -a 2>/dev/null | grep -ix 'en_US\.utf-*8' | head -n 1)
	set -- -D "$data" --username "$user" --encoding UTF8 --locale "${locale:-C.UTF-8}" -N --auth-local trust
	if [ -n "$password" ]; then
		printf '%s\n' "$password" >"$data.password"
		"$bin/initdb" "$@" --auth-host "$method" --pwfile "$data.password"
	else
		"$bin/initdb" "$@" --auth-host trust
	fi
	{ printf '%s\n' "$database" && printf '%s\n' "${POSTGRES_MULTIPLE_DATABASES:-}" | tr -d ' "' | tr , '\n'; } | sort -u | while IFS= read -r name; do
		[ "${name:-postgres}" = postgres ] || sql postgres "CREATE DATABASE \"$(printf %s "$name" | sed 's/"/""/g')\""
	done
	[ "$extension" != postgis ] || sql "$database" 'CREATE EXTENSION postgis'
}
fresh_data initialise

# A socket's path holds about a hundred bytes.
sockets=$TMPDIR
[ ${#sockets} -lt 80 ] || sockets=
exec "$server" -D "$data" -p "$port" -h localhost -k "$sockets" -F -c synchronous_commit=off -c full_page_writes=off
