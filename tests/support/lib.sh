# shellcheck shell=bash
# For the tests of the command.  Each runs in an empty folder, with the podsim under test first on PATH.
set -uo pipefail

top=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck disable=SC2034  # for the tests
traces=$top/traces
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 99
failures=0

# equal NAME EXPECTED ACTUAL
equal() {
    if [ "$2" = "$3" ]; then
        echo "ok: $1"
    else
        printf 'FAILED: %s\n  expected: %s\n  actual:   %s\n' "$1" "$2" "$3"
        failures=$((failures + 1))
    fi
}

# says NAME STATUS PATTERN COMMAND...: it exits with that status, and what it prints, as one line, matches.
says() {
    local name=$1 status=$2 pattern=$3 output actual
    shift 3
    output=$("$@" 2>&1)
    actual=$?
    output=$(tr -s '\n ' '  ' <<<"$output")
    if grep -Eq -- "$pattern" <<<"$output"; then output=$pattern; fi
    equal "$name" "$status: $pattern" "$actual: $output"
}

# replay DATABASE ARGUMENT...
replay() {
    podsim replay -o "$@" >summary.txt || equal "replay $*" 0 $?
}

# holds NAME DATABASE CONDITION: the SQL expression is true.
holds() {
    equal "$1" 1 "$(sqlite3 "$2" "SELECT $3")"
}

# rows DATABASE: every row that describes what happened, as a checksum.
rows() {
    sqlite3 "$1" 'SELECT * FROM pods; SELECT * FROM jobs; SELECT * FROM evictions; SELECT * FROM throughput;
                  SELECT * FROM pending_histogram; SELECT * FROM summary; SELECT * FROM blocks' | cksum
}

# matches_facts FOLDER: history as it happened gives a recording's facts.json, and the tables agree.
matches_facts() {
    local name facts="readfile('$1/facts.json')"
    name=$(basename "$1")
    replay "$name.db" "$1/audit.log.gz" -p recorded
    equal "$name: inspect's counts" \
        "$(jq -c '[.events, .nodes, .pods, .bindings, .succeeded, .preempted, .eviction_calls]' "$1/facts.json")" \
        "$(podsim inspect --json "$1/audit.log.gz" |
            jq -c '[.events, .nodes, .pods, .bindings, .outcomes.succeeded, .preempted, .eviction_calls]')"
    equal "$name: the tables' counts" "$(jq -r '"\(.pods)|\(.bindings)|\(.succeeded)|\(.preempted)"' "$1/facts.json")" \
        "$(sqlite3 "$name.db" "SELECT count(*), count(node), sum(outcome = 'succeeded'),
                                      (SELECT count(*) FROM evictions WHERE cause = 'preemption') FROM pods")"
    holds "$name: Pending within 2 ms" "$name.db" "count(*) = 5 AND max(abs(s.value - f.value)) < 0.002
        FROM json_each(CAST($facts AS TEXT), '\$.pending_s') f
        JOIN summary s ON metric = 'pending_of_placed.' || replace(key, 'p100', 'max')"
    holds "$name: the tables agree" "$name.db" "(SELECT count(*), count(node), count(started_s) FROM pods)
        = (SELECT sum(created), sum(scheduled), sum(started) FROM throughput) AND NOT EXISTS (
            SELECT 1 FROM pending_histogram h WHERE (SELECT count(*) FROM pods WHERE pending_s <= h.le_s)
                <> (SELECT sum(count) FROM pending_histogram WHERE le_s <= h.le_s))"
    holds "$name: causes add up" "$name.db" "max(abs(pending_s - coalesce(caused, 0))) < 1e-6
        FROM pods LEFT JOIN (SELECT pod_id, sum(seconds) caused FROM causes GROUP BY 1) USING (pod_id)"
}

finish() {
    exit $((failures > 0))
}
