title: Request limits
settings: [scheduler.qps=2, scheduler.burst=4]
until: 6s
story:
- Each binding is a request to the API server, and the scheduler limits its own requests with a token bucket. The bucket
  starts full, holds `burst` tokens, and gains `qps` tokens a second. A request takes one token, or waits for one.
- kube-scheduler's defaults are a burst of 100 and 50 requests a second. Here they are 4 and 2.
question: Why do pods wait on a cluster with room for them all?
predict: At what time, in seconds, is the last pod bound?
answer: SELECT iif(count(node) = count(*), max(scheduled_s), NULL) FROM pods
claims:
- says: Four pods are bound at once, and the other eight follow at two a second.
  holds: SELECT count(*) = 12 AND max(abs(scheduled_s - max(0, place - 4) / 2.0)) < 0.01
    FROM (SELECT scheduled_s, row_number() OVER (ORDER BY scheduled_s) AS place FROM pods)
- says: The scheduler chooses every pod's node at once. The whole wait is caused by the request limit.
  holds: SELECT max(decided_s) < 0.01 AND max(pending_s - request_limit_s) < 0.01 FROM pods
- says: A different scoring policy cannot help. Under binpack, the last pod is still bound at 4 s.
  policy: binpack
  holds: SELECT count(node) = 12 AND round(max(scheduled_s), 2) = 4 FROM pods
exercise: Keep the burst at 4. Find the lowest rate for --set scheduler.qps=N that binds every pod within 1 s.
mayChange: {settings: [scheduler.qps]}
goal: SELECT count(node) = 12 AND max(scheduled_s) BETWEEN 0.99 AND 1.001
  AND (SELECT value = '4' FROM settings WHERE key = 'scheduler.burst') FROM pods
solution: The burst covers four pods. The other eight pods need eight more tokens within that second.
commands:
- podsim lesson request-limits --set scheduler.qps=8 --check
