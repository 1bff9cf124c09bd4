-- The CREATED, SCHEDULED and RUNNING curves, with the queue's length, ready to plot.
SELECT run_id, name AS run, time_s,
       sum(created) OVER so_far AS created,
       sum(scheduled) OVER so_far AS scheduled,
       running, pending
FROM throughput JOIN runs USING (run_id)
WINDOW so_far AS (PARTITION BY run_id ORDER BY time_s)
ORDER BY run_id, time_s;
