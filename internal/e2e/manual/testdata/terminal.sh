# A reader's terminal. For each line of input it runs $scratch/script, and prints the status of its last failure.
scratch=$1
program=$(command -v qis)
. ./example.env

stop() {
  if [ -n "$server" ]; then kill "$server" && wait "$server"; fi
  server=
}
trap stop EXIT

# A server takes a free port and the place of the one before, and goes on as if in another terminal.
start() {
  stop
  : >"$scratch/log"
  "$program" "$@" --listen 127.0.0.1:0 >>"$scratch/log" 2>&1 &
  server=$!
  until [[ $(<"$scratch/log") =~ serving\ https?://([^/]+)/ ]]; do
    kill -0 "$server" || { server=; cat "$scratch/log" >&2; return 1; }
    sleep 0.02
  done
  printf %s "${BASH_REMATCH[1]}" >"$scratch/address"
}

qis() {
  case "$1 $2" in
    "demo alter" | "demo drop") "$program" "$@" ;;
    "demo "* | "serve "* | "source-server "*) start "$@" ;;
    *) "$program" "$@" ;;
  esac
}

go() { [ "$1 $2" = "run ." ] && qis "${@:3}"; }

curl() { command curl --silent --show-error "${@//127.0.0.1:4000/$(<"$scratch/address")}"; }

set -o pipefail
while read -r; do
  status=0
  trap 'status=$?' ERR
  . "$scratch/script" </dev/null >"$scratch/stdout" 2>"$scratch/stderr"
  trap - ERR
  echo "$status"
done
