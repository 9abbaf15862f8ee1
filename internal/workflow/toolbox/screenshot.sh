# Photographs one page of the web app at $url, which $start runs unless it is up already.
# shellcheck shell=sh disable=SC2154
page=${1:-/} file=${2:-${TMPDIR:-/tmp}/screenshot.png}
browser=$(command -v chromium || command -v chromium-browser || command -v google-chrome) || { echo 'Chromium is not installed.' >&2 && exit 127; }
address=${url#*://} && address=${address%%/*}
case $address in *:*) ;; *) address=$address:80 ;; esac
listens() { bash -c ': </dev/tcp/$0/$1' "${address%:*}" "${address##*:}" 2>/dev/null; }

work=$(mktemp -d)
if ! listens; then
	# With job control the app gets a process group, so that all of it can be ended.
	app=$(cd "$checkout" && bash -c 'set -m; sh -c "$0" </dev/null >"$1" 2>&1 & echo $!' "$start" "$work/app.log" 2>/dev/null)
	trap 'bash -c "kill -KILL -- -$app" 2>/dev/null' EXIT
	tries=0
	until listens; do
		tries=$((tries + 1))
		if [ $tries -gt 600 ] || ! bash -c "kill -0 -- -$app" 2>/dev/null; then
			echo "The app did not start at $url. It printed:" >&2 && tail -n 40 "$work/app.log" >&2
			exit 1
		fi
		sleep 0.1
	done
fi
rm -f "$file"
"$browser" --headless --no-sandbox --disable-gpu --disable-dev-shm-usage --disable-background-networking --no-proxy-server --no-first-run \
	--window-size=1280,800 --user-data-dir="$work/profile" --enable-logging=stderr --virtual-time-budget=3000 --timeout=20000 \
	--screenshot="$file" "$url/${page#/}" >"$work/browser.log" 2>&1
sed -n '/source: chrome:/d; s/^.*:CONSOLE[^]]*] /console: /p' "$work/browser.log"
[ -s "$file" ] || { tail -n 20 "$work/browser.log" >&2 && exit 1; }
echo "Wrote $file"
