title: Starvation and ageing
story:
- When room becomes free, the scheduler first tries the waiting pod with the highest priority. Age only breaks ties, so
  a pod with a low priority can starve.
- The classic fix is ageing, which raises a pod by one level of priority for each period that it has waited.
  kube-scheduler has no ageing, but podsim offers it as the setting tiers.ageing.
question: Can a pod wait for ever, although room keeps becoming free?
predict: At what time, in seconds, is the pod thesis placed?
answer: SELECT scheduled_s FROM pods WHERE name = 'thesis'
claims:
- says: Four pods that arrive after thesis overtake it. thesis starts only when no more of them arrive.
  holds: SELECT count(*) = 4 AND min(o.scheduled_s < t.scheduled_s) FROM pods t, pods o
    WHERE t.name = 'thesis' AND o.created_s > t.created_s
- says: With ageing of 10 s, thesis goes second. In exchange, four of the other pods wait 30 s longer.
  policy: default,tiers.ageing=10s
  holds: SELECT group_concat(round(scheduled_s), ' ') = '0.0 30.0 60.0 90.0 120.0 150.0'
    FROM (SELECT * FROM pods ORDER BY created_s)
exercise: Find a value for --set tiers.ageing=DURATION with which thesis is placed by 100 s, and rush-2 and rush-3 are
  not delayed.
mayChange: {settings: [tiers.ageing]}
goal: SELECT max(scheduled_s) FILTER (WHERE name = 'thesis') <= 100
  AND max(scheduled_s) FILTER (WHERE name = 'rush-2') < 30.01 AND max(scheduled_s) FILTER (WHERE name = 'rush-3') < 60.01
  FROM pods
solution: At 60 s, when thesis has waited 55 s, it must still have its low priority. By 90 s, it must have moved up.
commands:
- podsim lesson starvation --set tiers.ageing=70s --check
