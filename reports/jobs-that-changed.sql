-- Each job's wait in every later run against its wait in the first, the largest changes first.
-- A job waits from its submission until its last pod is bound, or else until its end or the run's.
WITH waits AS (
    SELECT run_id, runs.name AS run, namespace, jobs.name AS job, submitted_s,
           coalesce(placed_s, finished_s, end_s) - submitted_s AS wait_s
    FROM jobs JOIN runs USING (run_id)
)
SELECT later.run_id, later.run, namespace, job,
       first.wait_s AS first_s, later.wait_s AS wait_s, later.wait_s - first.wait_s AS change_s
FROM waits first JOIN waits later USING (namespace, job, submitted_s)
WHERE first.run_id = (SELECT min(run_id) FROM jobs) AND later.run_id > first.run_id
ORDER BY later.run_id, abs(change_s) DESC;
