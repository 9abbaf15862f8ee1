# Sets $trusting to the options with which Java trusts the proxy. It heeds no variable that names certificates.
# shellcheck shell=sh disable=SC2034
trusting=
if [ -n "${HTTPS_PROXY:-}" ] && [ -n "${SSL_CERT_FILE:-}" ]; then
	jdk=${JAVA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v java)")")")}
	store=$HOME/.m2/trusted
	rm -f "$store"
	for usual in "$jdk/lib/security/cacerts" "$jdk/jre/lib/security/cacerts"; do
		if [ -f "$usual" ]; then cat "$usual" >"$store"; fi
	done
	# The first certificate in the file is the proxy's own.
	keytool -J-XX:TieredStopAtLevel=1 -importcert -noprompt -alias proofmill -file "$SSL_CERT_FILE" -keystore "$store" -storepass changeit >/dev/null 2>&1
	trusting="-Djavax.net.ssl.trustStore=$store -Djavax.net.ssl.trustStorePassword=changeit"
fi
