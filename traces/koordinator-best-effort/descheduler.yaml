apiVersion: descheduler/v1alpha2
kind: DeschedulerConfiguration
deschedulingInterval: 10s
profiles:
- name: koord-descheduler
  plugins:
    balance:
      enabled:
      - name: CustomPriority
  pluginConfig:
  - name: MigrationController
    args:
      defaultJobMode: EvictDirectly
      objectLimiters:
        workload:
          duration: 45s
  - name: CustomPriority
    args:
      evictionOrder:
      - name: on-demand
        nodeSelector:
          matchLabels:
            node-pool: on-demand
      - name: reserved
        nodeSelector:
          matchLabels:
            node-pool: reserved
