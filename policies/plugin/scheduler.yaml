# The default scheduler plus sample-plugin.c.  Compile that file, and load it with --plugin.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins:
    multiPoint:
      enabled:
      - {name: sample-plugin, weight: 5}
  pluginConfig:
  - name: sample-plugin
    args: {headroomPercent: 5}
