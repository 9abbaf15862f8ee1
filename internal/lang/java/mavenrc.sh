# Maven and its wrapper read this before they start. Java heeds neither HOME nor the variables that name a proxy or certificates.
# shellcheck shell=sh
newer=${MAVEN_REPOSITORY:-}/.maven/bin/mvn
if [ -x "$newer" ] && [ "$0" != "$newer" ] && [ "${0##*/}" = mvn ]; then exec "$newer" "$@"; fi
# The quick compiler shortens a short build, but its frames are larger, and javac recurses along a chain of calls.
MAVEN_OPTS="-Duser.home=$HOME -XX:TieredStopAtLevel=1 -Xss16m ${MAVEN_OPTS:-}"
proxy=${HTTPS_PROXY:-http://127.0.0.1:1}
sed "s/@PORT@/${proxy##*:}/g" "$HOME/.m2/settings.in" >"$HOME/.m2/settings.xml"
case " $* " in
*" -o "* | *" --offline "*) ;;
*)
	if [ -n "${HTTPS_PROXY:-}" ] && [ -n "${SSL_CERT_FILE:-}" ]; then
		jdk=${JAVA_HOME:-$(dirname "$(dirname "$(readlink -f "$(command -v java)")")")}
		store=$HOME/.m2/trusted
		rm -f "$store"
		for usual in "$jdk/lib/security/cacerts" "$jdk/jre/lib/security/cacerts"; do
			if [ -f "$usual" ]; then cat "$usual" >"$store"; fi
		done
		# The first certificate in the file is the proxy's own.
		keytool -J-XX:TieredStopAtLevel=1 -importcert -noprompt -alias proofmill -file "$SSL_CERT_FILE" -keystore "$store" -storepass changeit >/dev/null 2>&1
		MAVEN_OPTS="-Djavax.net.ssl.trustStore=$store -Djavax.net.ssl.trustStorePassword=changeit $MAVEN_OPTS"
	fi
	;;
esac
