title: Starvation and ageing
story:
- When room comes free, the waiting pod with the highest priority is tried first. Age only settles ties.
- Ageing is the classic cure. Each period that a pod has waited lifts it by one level of priority. kube-scheduler has no
  such thing; here it is the setting tiers.ageing.
question: Can a pod wait for ever, though room keeps coming free?
predict: At what time, in seconds, is thesis placed?
answer: SELECT scheduled_s FROM pods WHERE name = 'thesis'
claims:
- says: Four pods that came after thesis overtake it. It starts only when the stream of them has ended.
  holds: SELECT count(*) = 4 AND min(o.scheduled_s < t.scheduled_s) FROM pods t, pods o
    WHERE t.name = 'thesis' AND o.created_s > t.created_s
- says: With ageing of 10 s, thesis goes second. The time comes from the others, of which four now wait 30 s longer.
  policy: default,tiers.ageing=10s
  holds: SELECT group_concat(round(scheduled_s), ' ') = '0.0 30.0 60.0 90.0 120.0 150.0'
    FROM (SELECT * FROM pods ORDER BY created_s)
exercise: Find a value for --set tiers.ageing=DURATION with which thesis is placed by 100 s, and rush-2 and rush-3 are
  not delayed.
goal: SELECT max(scheduled_s) FILTER (WHERE name = 'thesis') <= 100
  AND max(scheduled_s) FILTER (WHERE name = 'rush-2') < 30.01 AND max(scheduled_s) FILTER (WHERE name = 'rush-3') < 60.01
  FROM pods
solution: thesis must still rank low at 60 s, when it has waited 55 s, and have been lifted by 90 s.
commands:
- podsim lesson starvation --set tiers.ageing=70s --check
