title: Device claims
story:
- With Dynamic Resource Allocation, a pod does not ask for a number of GPUs. It has a claim, whose selectors say which
  devices suit it. The scheduler gives it the first free device that does, and the pod keeps that device until it ends.
- Here gpu-0 has 80Gi of memory, and gpu-1 has 16Gi. The claim notebook-gpu asks for at least 16Gi, and train-gpu for at
  least 40Gi.
- Preemption frees no devices.
question: Why does a pod wait for a GPU while a GPU is free?
predict: At what time, in seconds, is the pod train placed?
answer: SELECT scheduled_s FROM pods WHERE name = 'train'
claims:
- says: The pod notebook gets the large GPU, although the small one would do. The scheduler takes the first device that
    suits, not the one that fits best.
  holds: SELECT device = 'gpu-0' FROM devices WHERE name = 'notebook'
- says: The pod train waits for 70 s, and gpu-1 is never used. The higher priority of train does not help.
  holds: SELECT round(seconds) = 70 AND detail = 'DynamicResources' AND NOT EXISTS (SELECT 1 FROM evictions)
    AND NOT EXISTS (SELECT 1 FROM devices WHERE device = 'gpu-1') FROM blocks JOIN pods USING (pod_id) WHERE name = 'train'
- says: A policy that packs does not help either. Its scores choose among nodes, not among a node's devices.
  policy: binpack
  holds: SELECT round(scheduled_s) = 90 FROM pods WHERE name = 'train'
exercise: Copy the lesson, and change notebook's claim so that both pods get a GPU without waiting.
mayChange:
  objects: [ResourceClaimTemplate/notebook-gpu]
goal: SELECT count(node) = 2 AND max(pending_s) < 0.01
  AND (SELECT count(DISTINCT name) = 2 AND count(DISTINCT device) = 2 AND NOT max(admin_access) FROM devices) FROM pods
solution: A claim can set an upper bound too. If notebook asks for exactly 16Gi, the large GPU stays free for train.
commands:
- podsim lesson device-claims --copy my-lesson
- sed -i '/"16Gi"/s/>= 0/== 0/' my-lesson/scenario.yaml
- podsim lesson my-lesson --check
