-- Pending time by namespace.  Percentiles are by nearest rank, and include pods that were never placed.
WITH ranked AS (
    SELECT run_id, namespace, pending_s, scheduled_s,
           row_number() OVER (PARTITION BY run_id, namespace ORDER BY pending_s) AS rank,
           count(*) OVER (PARTITION BY run_id, namespace) AS pods
    FROM pods
)
SELECT run_id, name AS run, namespace, pods,
       pods - count(scheduled_s) AS never_placed,
       avg(pending_s) AS mean_s,
       min(pending_s) FILTER (WHERE 100 * rank >= 50 * pods) AS p50_s,
       min(pending_s) FILTER (WHERE 100 * rank >= 99 * pods) AS p99_s,
       max(pending_s) AS max_s
FROM ranked JOIN runs USING (run_id)
GROUP BY run_id, namespace
ORDER BY run_id, p99_s DESC;
