# Koordinator's CustomPriority moving pods from node-pool=spot to node-pool=on-demand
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
      # Koordinator's default moves only the pods of koord-scheduler.
      schedulerNames: [koord-scheduler, default-scheduler]
      namespaces:
        exclude: [kube-system, koordinator-system]
  - name: CustomPriority
    args:
      # Earlier tiers are emptied into later ones.
      evictionOrder:
      - name: spot
        nodeSelector:
          matchLabels: {node-pool: spot}
      - name: on-demand
        nodeSelector:
          matchLabels: {node-pool: on-demand}
