title: Spreading and packing
until: 50s
story:
- A scheduler takes one pod at a time. It filters out the nodes that cannot hold the pod, scores the other nodes, and
  binds the pod to the node with the highest score. It does not move the pod afterwards.
- By default, the highest score goes to the node that would have the largest share of its resources left free.
question: Should a pod go to the emptiest node, or the fullest?
predict: Which node does the pod mail go to?
answer: SELECT node FROM pods WHERE name = 'mail'
claims:
- says: The default scores spread the pods out. Five CPUs of work keep all three nodes in use, so none can be switched
    off.
  holds: SELECT count(DISTINCT node) = 3 AND count(node) = 4 FROM pods
- says: In return, the failure of any one node affects at most two of the four pods.
  holds: SELECT max(n) = 2 FROM (SELECT count(*) AS n FROM pods GROUP BY node)
- says: A policy that prefers the fullest node needs only two nodes, but puts three of the four pods on one.
  policy: binpack
  holds: SELECT count(*) = 2 AND max(n) = 3 FROM (SELECT count(*) AS n FROM pods GROUP BY node)
exercise: Run all four pods and leave a node empty, by choosing a policy with -p. `podsim policies` lists them.
mayChange: {policy: true}
goal: SELECT count(node) = 4 AND count(DISTINCT node) <= 2 AND (SELECT value FROM summary WHERE metric = 'nodes') = 3
  FROM pods
solution: The policy binpack uses the scoring strategy MostAllocated. The default policy uses LeastAllocated.
commands:
- podsim lesson packing -p binpack --check
