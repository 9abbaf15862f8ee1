# Starts MySQL or MariaDB as its image would.
# shellcheck shell=sh disable=SC2154
text() { printf %s "$1" | sed "s/[\\\\']/&&/g"; }
root_password=$(text "${MARIADB_ROOT_PASSWORD:-${MYSQL_ROOT_PASSWORD:-}}")
user=$(text "${MARIADB_USER:-${MYSQL_USER:-}}")
password=$(text "${MARIADB_PASSWORD:-${MYSQL_PASSWORD:-}}")
# shellcheck disable=SC2016
database=$(printf %s "${MARIADB_DATABASE:-${MYSQL_DATABASE:-}}" | sed 's/`/``/g')

# Small logs make the data folder quick to copy.
set -- --no-defaults --datadir="$data" --character-set-server=utf8mb4 --innodb-flush-log-at-trx-commit=0 --skip-innodb-doublewrite
if [ "${server##*/}" = mariadbd ]; then
	set -- "$@" --innodb-log-file-size=8M
	fresh_data "$bin/../bin/mariadb-install-db" "$@" --auth-root-authentication-method=normal --skip-test-db
else
	set -- "$@" --loose-innodb-redo-log-capacity=8M --skip-log-bin --loose-mysqlx=OFF
	fresh_data "$server" "$@" --initialize-insecure
fi

{
	echo "CREATE USER IF NOT EXISTS 'root'@'%';"
	echo "GRANT ALL ON *.* TO 'root'@'%' WITH GRANT OPTION;"
	for host in % localhost 127.0.0.1 ::1; do
		printf '%s\n' "ALTER USER IF EXISTS 'root'@'$host' IDENTIFIED BY '$root_password';"
	done
	[ -z "$database" ] || printf '%s\n' "CREATE DATABASE \`$database\`;"
	if [ -n "$user" ] && [ "$user" != root ]; then
		printf '%s\n' "CREATE USER '$user'@'%' IDENTIFIED BY '$password';"
		[ -z "$database" ] || printf '%s\n' "GRANT ALL ON \`$database\`.* TO '$user'@'%';"
	fi
} >"$data.sql"

cd "$data" || exit
"$server" "$@" --init-file="$data.sql" --port="$port" --bind-address=127.0.0.1 --socket=mysql.sock --pid-file="$data.pid" \
	--loose-secure-file-priv="$TMPDIR" >"$data.log" 2>&1 || {
	cat "$data.log"
	exit 1
}
