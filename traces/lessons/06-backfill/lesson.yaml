title: Backfill
policy: backfill
story:
- A batch queue starts jobs in order of arrival. If the first job in the queue does not fit, room is kept for that job,
  and stays idle in the meantime.
- Backfill lets a later job use the idle room, if its estimated run time says that it will finish before the first job
  could start.
question: How can small jobs jump the queue without delaying a large one?
predict: The job long starts first. Which job starts second?
answer: SELECT name FROM pods WHERE node IS NOT NULL ORDER BY scheduled_s LIMIT 1 OFFSET 1
claims:
- says: The job quick arrives last but starts at once. The job wide still starts as soon as long has finished.
  holds: SELECT q.pending_s < 0.01 AND w.scheduled_s - l.ended_s < 0.01 FROM pods q, pods w, pods l
    WHERE q.name = 'quick' AND w.name = 'wide' AND l.name = 'long'
- says: The policy fifo keeps strict order. Then wide starts no sooner, and quick waits for 70 s.
  policy: fifo
  holds: SELECT round(w.scheduled_s) = 60 AND round(q.pending_s) = 70 FROM pods q, pods w
    WHERE q.name = 'quick' AND w.name = 'wide'
- says: kube-scheduler keeps no room for a pod that does not fit. It starts the job slow, which delays wide until 90 s.
  policy: default
  holds: SELECT round(w.scheduled_s) = 90 AND s.pending_s < 0.01 FROM pods s, pods w
    WHERE s.name = 'slow' AND w.name = 'wide'
exercise: The job wary would have fitted too. Copy the lesson, and change what wary declares so that it starts before
  wide, without delaying wide.
mayChange: {objects: [Pod/wary metadata.annotations.podsim/estimate]}
goal: SELECT v.scheduled_s < w.scheduled_s AND w.scheduled_s < 60.01 AND v.created_s > w.created_s
  FROM pods v, pods w WHERE v.name = 'wary' AND w.name = 'wide'
solution: Backfill rewards an accurate estimate. The job wary needs 10 s, but its estimate is 300 s.
commands:
- podsim lesson backfill --copy my-lesson
- >-
  sed -i 's/estimate: 300s/estimate: 15s/' my-lesson/scenario.yaml
- podsim lesson my-lesson --check
