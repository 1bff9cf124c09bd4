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
      maxMigratingPerNode: 4
      maxMigratingPerWorkload: 50%
      maxUnavailablePerWorkload: 50%
      objectLimiters:
        workload:
          duration: 20s
          burst: 3
  - name: CustomPriority
    args:
      evictionOrder:
      - name: spot
        nodeSelector:
          matchLabels:
            node-pool: spot
      - name: on-demand
        nodeSelector:
          matchLabels:
            node-pool: on-demand
      - name: reserved
        nodeSelector:
          matchLabels:
            node-pool: reserved
      mode: DrainNode
      autoCordon: true
