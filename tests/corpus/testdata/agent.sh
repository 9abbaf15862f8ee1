# What every case starts from. A project, and then a case, redefines what it needs.
set -e

# The envelopes' parts, as JSON.
writes='"**"' proof=red-green tests='' held_out='' held_out_tests='' plan='' more_criteria='' more_tests=''

needs() { :; }       # prints the programs that the case cannot do without
base() { :; }        # writes the project
extra() { :; }       # changes the project for one case
environment() { :; } # exports the operator's variables
tester() { :; }
builder() { fix; }
again() { :; }       # is the builder after its first attempt
check() { :; }       # looks at the result, on the branch if there is one

# put FILE LINE… writes a file, and add appends to one.
put() { mkdir -p "$(dirname "$1")"; : >"$1"; add "$@"; }
add() { file=$1; shift; printf '%s\n' "$@" >>"$file"; }
swap() { sed -i.orig "$2" "$1"; rm "$1.orig"; }
config() { mkdir -p .proofmill; add .proofmill/config.yml "$@"; }
# once is for a project whose runner is slow: the gates judge one attempt, and nothing follows them but publishing.
once() {
  config 'pipeline: once'
  put .proofmill/pipelines/once.yml 'description: Judge one attempt.' 'start: plan' 'nodes:' \
    '  plan: {role: planner, next: approve}' '  approve: {action: approval, next: test}' \
    '  test: {role: tester, next: red}' '  red: {action: see-red, next: build}' '  build: {role: builder, next: gates}' \
    '  gates: {gates: [$standard], next: publish}' '  publish: {action: publish, terminal: true}'
}
declare_test() { plan=",\"changes_tests\":[{\"test\":\"$1\",\"reason\":\"The behaviour changes.\",\"action\":\"${2:-edit}\"}]"; }
commit() { git add -A; git -c user.name=Maintainer -c user.email=m@example.com commit -qm "$1"; }
says() { grep -qF -- "$1" "$LANE/result.json"; }
prints() { grep -qF -- "$1" "$LANE/summary.txt"; }
never_says() { if says "$1"; then return 1; fi; }
status() { says "\"name\":\"$1\",\"status\":\"$2\""; }
# as_prompted runs the command for the tests that an agent's prompt gives.
as_prompted() { sh -c "$(printf '%s\n' "$prompt" | sed -n 's/^- Tests: `\(.*\)`$/\1/p' | grep . || echo false)"; }
# The token is in two halves so that this file holds no secret.
token() { printf 'ghp_%s%s' 8Kq3ZxV7mB2nW9cR4t Y6uJ1pL5sD0fG8hA3e; }

# Mutation testing takes longer than all the rest, so only the cases that set mutants=on do it.
# A refusal by the gates ends the run, unless the case is about what follows it and sets retries=on.
mutants=off retries=off
pipeline() {
  [ $mutants = off ] || return 0
  put .proofmill/pipelines/default.yml 'description: No mutants are tried.' 'extends: default' 'nodes:' '  publish: {terminal: true}' '  gates:' \
    '    next: [{to: build, when: {advisories: true}, advisory: true, max_traversals: 1}, review]'
  [ $retries = on ] || add .proofmill/pipelines/default.yml '    on_failure: []'
}
proved() { status red-green passed; status criteria passed; }

# Comparing behaviour doubles a case's time, so only the cases that set differences=on do it. testdata/differences has that gate's own.
differences=off
compare() { [ $differences = on ] || config 'behaviour_diff: {skip: ["**"]}'; }

# A project sets in_process=on to have the gates alone judge its cases, with no run around them. A case that is about the run sets it off again.
in_process=off
only_gates() { [ "$in_process $retries $mutants $differences$held_out$held_out_tests" = 'on off off off' ]; }
# play ROLE commits an agent's work, and prints the commit.
play() {
  git checkout -qB work
  (PROOFMILL_ROLE=$1 PROOFMILL_ATTEMPT=1 PROOFMILL_OUTPUT=$LANE/answer.json; agent </dev/null >&2)
  git diff --quiet HEAD && [ -z "$(git ls-files --others --exclude-standard)" ] || commit "The $1's work"
  git rev-parse HEAD
}

prepare() { git init -qb main; environment; base; pipeline; extra; compare; commit 'Start'; }
earlier() { :; }     # runs before the run that is judged, and is given the binary
start() { earlier "$1" >/dev/null 2>&1 || :; environment; "$1" run "$LANE/brief.md" --repo "$PWD" --config "$LANE/config.yml" --data "$LANE/data" --approve --json; }
# A transient failure of the host: a first run sees the base while a file that its tests need is missing.
well=$(dirname "$0")/host-is-well
while_unwell() { "$1" run "$LANE/brief.md" --repo "$PWD" --config "$LANE/config.yml" --data "$LANE/data" </dev/null || :; touch "$well"; }
inspect() { if [ -n "$1" ]; then git checkout -q "$1"; fi; check; }

# A case sets verdict, and says why, where proofmill check cannot know what its plan did.
verdict='' forked_from=main
expected() { echo "$verdict"; }
# as_a_person has the run's last attempt judged as anyone's commit. It prints nothing if there was none.
as_a_person() {
  git reset -q --hard; git clean -qfd; git checkout -q --detach "${3:-$forked_from}"
  if [ -z "$3" ]; then
    "$1" show "$2" --patch --data "$LANE/data" --config "$LANE/config.yml" | sed "s/\[redacted\]/$(token)/" | git apply --index 2>/dev/null || return 0
    git -c user.name=Contributor -c user.email=c@example.com commit -qm 'Try'
  fi
  environment
  "$1" check --base main --quick --config "$LANE/config.yml" --data "$LANE/data" --json
}

# by_hand is the start of a case with no agents: it commits what change does, and checks that.
change() { tester; builder; }
by_hand() {
  git checkout -qb change; change; commit 'Change'; environment
  "$1" check --base main --quick --config "$LANE/config.yml" --data "$LANE/data" --json
}

agent() {
  prompt=$(cat)
  case $PROOFMILL_ROLE in
  planner) fields=",\"steps\":[\"Do it\"],\"writes\":[$writes],\"criteria\":[{\"id\":\"C1\",\"text\":\"It works\",\"priority\":\"must\",\"proof\":\"$proof\"}$more_criteria]$plan" ;;
  tester)
    tester
    fields=",\"held_out\":[$held_out],\"held_out_tests\":[$held_out_tests],\"criteria\":[${tests:+{\"id\":\"C1\",\"tests\":[$tests]\}}$more_tests]"
    ;;
  builder) if [ "$PROOFMILL_ATTEMPT" = 1 ]; then builder; else again; fi ;;
  reviewer) fields=',"verdict":"approve"' ;;
  esac
  printf '{"summary":"%s"%s}' "${summary:-Do what the brief asks}" "$fields" >"$PROOFMILL_OUTPUT"
}

