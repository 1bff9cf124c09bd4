# Koordinator's descheduler, moving pods from node-pool=spot to node-pool=on-demand
apiVersion: descheduler/v1alpha2
kind: DeschedulerConfiguration
deschedulingInterval: 60s
profiles:
- name: koord-descheduler
  plugins:
    balance:
      enabled:
      - name: CustomPriority
  pluginConfig:
  - name: MigrationController
    args:
      # By default, Koordinator moves only the pods that koord-scheduler schedules.
      schedulerNames: [koord-scheduler, default-scheduler]
      namespaces:
        exclude: [kube-system, koordinator-system]
  - name: CustomPriority
    args:
      # Pods are moved from the nodes of earlier tiers to the nodes of later tiers.
      evictionOrder:
      - name: spot
        nodeSelector:
          matchLabels: {node-pool: spot}
      - name: on-demand
        nodeSelector:
          matchLabels: {node-pool: on-demand}
