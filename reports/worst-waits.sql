-- The ten pods of each run that waited longest, and the main cause of each wait.
-- held_s is the time that admission held the pod's job, before the pod was Pending.
WITH ranked AS (
    SELECT *, row_number() OVER (PARTITION BY run_id ORDER BY pending_s + coalesce(held_s, 0) DESC, pod_id) AS rank FROM pods
),
main_causes AS (
    SELECT run_id, pod_id, cause || coalesce(': ' || detail, '') AS cause, max(seconds)
    FROM causes GROUP BY run_id, pod_id
)
SELECT run_id, runs.name AS run, namespace, ranked.name AS pod, pending_s, cause, node, held_s
FROM ranked JOIN runs USING (run_id) LEFT JOIN main_causes USING (run_id, pod_id)
WHERE rank <= 10
ORDER BY run_id, rank;
