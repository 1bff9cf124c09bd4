# shellcheck shell=bash
# For the tests of metrics, after tests/support/lib.sh.  write_metrics.py tells the story of the cluster in them.
# shellcheck disable=SC2154  # from tests/support/lib.sh

# The range of those metrics.
# shellcheck disable=SC2034  # for the tests
range=(--from 2023-11-14T22:15:00Z --until 20m)

servers=()
trap '[ ${#servers[@]} -eq 0 ] || kill "${servers[@]}"; wait; rm -rf "$scratch"' EXIT

metrics() {
    python3 "$top/tests/prometheus/write_metrics.py" "$@"
}

# outcome INPUT...: the rows of what happened, and of a prediction, and the usage.
outcome() {
    rm -f outcome.db
    replay outcome.db "$@" -p recorded
    replay outcome.db "$@" -p binpack
    rows outcome.db
    podsim inspect "$@" | grep '^Usage'
}
