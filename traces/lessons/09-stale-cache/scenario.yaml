# Two nodes, of which one belongs to the shop, and two pods that must run on the shop's nodes.
kind: Node
metadata: {name: node-0, labels: {team: shop}}
status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
---
kind: Node
metadata: {name: node-1, labels: {team: spare}}
status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
---
kind: Pod
metadata: {name: cart, annotations: {podsim/at: 0s}}
spec: {nodeSelector: {team: shop}, containers: [{name: main, resources: {requests: {cpu: 4}}}]}
---
# A second manifest for an object replaces the first. Here an operator relabels node-1 for the shop.
kind: Node
metadata: {name: node-1, labels: {team: shop}, annotations: {podsim/at: 20s}}
status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
---
kind: Pod
metadata: {name: till, annotations: {podsim/at: 35s}}
spec: {nodeSelector: {team: shop}, containers: [{name: main, resources: {requests: {cpu: 4}}}]}
