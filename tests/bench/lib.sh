# shellcheck shell=bash
# For the benchmarks.  Each is given the podsim to measure, and runs in an empty folder.
set -euo pipefail

# shellcheck disable=SC2034  # for the benchmarks
podsim=$(realpath "$1") top=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
missed=0

# measure COMMAND...: the best of $repeats runs, or five, each into a new out.db; sets `seconds` and `megabytes`.
measure() {
    local start
    : >runs
    for _ in $(seq "${repeats:-5}"); do
        rm -f out.db
        start=$EPOCHREALTIME
        command time -f %M -o memory "$@" >/dev/null
        echo "$start $EPOCHREALTIME $(cat memory)" >>runs
    done
    # shellcheck disable=SC2034
    read -r seconds megabytes < <(awk '{ print $2 - $1, $3 / 1000 }' runs | sort -g | head -n 1)
}

# report NAME VALUE UNIT [TARGET]
report() {
    local verdict=
    if [ $# -eq 4 ] && awk "BEGIN { exit !($2 <= $4) }"; then
        verdict="within $4"
    elif [ $# -eq 4 ]; then
        verdict="MISSES $4"
        missed=1
    fi
    printf '%-62s %8.2f %-3s %s\n' "$1" "$(awk "BEGIN { print $2 }")" "$3" "$verdict"
}

# sqlite_writes ROWS: the baseline; sets `seconds`.
sqlite_writes() {
    measure sqlite3 out.db "
        CREATE TABLE pods (run_id INTEGER, namespace TEXT, name TEXT, job TEXT, priority INTEGER, created_s REAL,
                           scheduled_s REAL, ended_s REAL, pending_s REAL, node TEXT, outcome TEXT);
        INSERT INTO pods SELECT 1, 'default', 'job-' || (value / 20) || '-' || value, 'job-' || (value / 20), 0,
                                value * 0.0047, value * 0.0047 + 0.0051, value * 0.0047 + 600.1, 0.0051,
                                'node-' || (value % 5000), 'succeeded'
            FROM generate_series(1, $1)"
    report "sqlite3 writes $1 rows of the pods columns" "$seconds" s
}

finish() {
    exit $missed
}
