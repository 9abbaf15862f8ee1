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
	# shellcheck source=/dev/null
	. "$HOME/.m2/trust"
	MAVEN_OPTS="${trusting:-} $MAVEN_OPTS"
	;;
esac
