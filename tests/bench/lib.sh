# shellcheck shell=bash
# For the benchmarks.  Each is given the podsim to measure, and runs in an empty folder.
set -euo pipefail

# shellcheck disable=SC2034  # for the benchmarks
podsim=$(realpath "$1") top=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
missed=0

# run_once FILE COMMAND...: run it into a new out.db, and add its seconds and megabytes to the file.
run_once() {
    local start
    rm -f out.db
    start=$EPOCHREALTIME
    command time -f %M -o memory "${@:2}" >/dev/null
    echo "$start $EPOCHREALTIME $(tail -n 1 memory)" | awk '{ print $2 - $1, $3 / 1000 }' >>"$1"
}

# measure COMMAND...: the best of $repeats runs, or five; sets `seconds` and `megabytes`.
measure() {
    : >runs
    for _ in $(seq "${repeats:-5}"); do run_once runs "$@"; done
    read -r seconds megabytes < <(sort -g runs)
}

# baseline COMMAND...: what the next calls of `ratio` compare with.
baseline() {
    baseline_command=("$@")
}

# ratio NAME TARGET COMMAND...: run the baseline and the command in turns, so that a slow spell of the machine slows
# both, and report the ratio of their best times.  A target of - is none.  out.db is then the command's.  Sets
# `seconds`, `megabytes` and `baseline_megabytes`.
ratio() {
    local baseline_seconds
    : >runs
    : >baseline_runs
    for _ in $(seq "${repeats:-5}"); do
        run_once baseline_runs "${baseline_command[@]}"
        run_once runs "${@:3}"
    done
    # shellcheck disable=SC2034  # for the benchmarks
    read -r seconds megabytes < <(sort -g runs)
    # shellcheck disable=SC2034
    read -r baseline_seconds baseline_megabytes < <(sort -g baseline_runs)
    report "$1" "$seconds / $baseline_seconds" x "$2" "$(printf '%.2f s / %.2f s' "$seconds" "$baseline_seconds")"
}

# report NAME VALUE UNIT [TARGET [DETAIL]]: a row of the table.
report() {
    local verdict=
    if [ "${4:--}" != - ] && awk "BEGIN { exit !($2 <= $4) }"; then
        verdict="within $4"
    elif [ "${4:--}" != - ]; then
        verdict="MISSES $4"
        missed=1
    fi
    printf '  %-66s %8.2f %-3s %-12s %s\n' "$1" "$(awk "BEGIN { print $2 }")" "$3" "$verdict" "${5:-}" | sed 's/ *$//'
}

# sqlite_baseline ROWS: the sqlite3 shell writes so many rows with the eleven main columns of the table `pods`.
sqlite_baseline() {
    baseline sqlite3 out.db "CREATE TABLE p AS SELECT 1, 'default', 'job-' || value, 'j' || (value / 20), 0, value * .1,
        value * .2, value * .3, value * .01, 'n' || (value % 5000), 'succeeded' FROM generate_series(1, $1)"
}

finish() {
    exit $missed
}
