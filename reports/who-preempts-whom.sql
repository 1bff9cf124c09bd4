-- Each workload that preempted another, with the pods it evicted and the run time that they lost.
SELECT e.run_id, runs.name AS run,
       winner.namespace || '/' || coalesce(winner.owner, winner.name) AS preemptor,
       victim.namespace || '/' || coalesce(victim.owner, victim.name) AS victim,
       count(*) AS pods, sum(ran_s) AS lost_s
FROM evictions e JOIN runs USING (run_id)
JOIN pods victim ON (victim.run_id, victim.pod_id) = (e.run_id, e.pod_id)
JOIN pods winner ON (winner.run_id, winner.pod_id) = (e.run_id, e.by_pod_id)
GROUP BY 1, 3, 4
ORDER BY e.run_id, lost_s DESC;
