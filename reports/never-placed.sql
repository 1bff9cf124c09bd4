-- The workloads that have pods which never got a node, and why those pods waited.
SELECT run_id, runs.name AS run, pods.namespace, coalesce(owner, pods.name) AS workload,
       cause || coalesce(': ' || detail, '') AS cause,
       count(*) AS pods, sum(seconds) AS waited_s
FROM pods JOIN runs USING (run_id) JOIN blocks USING (run_id, pod_id)
WHERE scheduled_s IS NULL
GROUP BY 1, 3, 4, 5
ORDER BY run_id, waited_s DESC;
