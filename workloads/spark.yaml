# SparkApplication: a driver, and the executors that it starts.  Their requests follow from Spark's own settings.
kind: WorkloadKind
metadata: {name: spark}
spec:
  group: sparkoperator.k8s.io
  kinds: [SparkApplication]
  definitions:
    conf: $.spec.sparkConf
    # Each role gives its part of the spec, and the settings of sparkConf that can stand in for that.
    roles:
    - name: driver
      spec: $.spec.driver
      cores: {$first: [$.spec.driver.coreRequest, "$conf[spark.kubernetes.driver.request.cores]",
                       $.spec.driver.cores, "$conf[spark.driver.cores]", 1]}
      memory: "$conf[spark.driver.memory]"
      overhead: "$conf[spark.driver.memoryOverhead]"
      factor: "$conf[spark.driver.memoryOverheadFactor]"
      gpus: {$entry: [{$join: ["$conf[spark.driver.resource.gpu.vendor]", /gpu]},
                      "$conf[spark.driver.resource.gpu.amount]"]}
    - name: executor
      spec: $.spec.executor
      cores: {$first: [$.spec.executor.coreRequest, "$conf[spark.kubernetes.executor.request.cores]",
                       $.spec.executor.cores, "$conf[spark.executor.cores]", 1]}
      memory: "$conf[spark.executor.memory]"
      overhead: "$conf[spark.executor.memoryOverhead]"
      factor: "$conf[spark.executor.memoryOverheadFactor]"
      gpus: {$entry: [{$join: ["$conf[spark.executor.resource.gpu.vendor]", /gpu]},
                      "$conf[spark.executor.resource.gpu.amount]"]}
      extraMemory:
        $sum:
        - $if: [{$is: [$.spec.type, Python]}, {$mebibytes: "$conf[spark.executor.pyspark.memory]"}]
        - $if: ["$conf[spark.memory.offHeap.enabled]", {$mebibytes: "$conf[spark.memory.offHeap.size]"}]
    isDriver: {$is: [$role.name, driver]}
    heap: {$mebibytes: {$first: [$role.spec.memory, $role.memory, 1g]}}
    factor:
      $first: [$role.factor, $.spec.memoryOverheadFactor, "$conf[spark.kubernetes.memoryOverheadFactor]",
               {$if: [{$is: [$.spec.type, Python, R]}, 0.4, 0.1]}]
    overhead:
      $first:
      - $mebibytes: {$first: [$role.spec.memoryOverhead, $role.overhead]}
      - $max: [384, {$floor: {$product: [$heap, $factor]}}]
    memory: {$join: [{$sum: [$heap, $overhead, $role.extraMemory]}, Mi]}
    dynamic: {$first: [$.spec.dynamicAllocation.enabled, "$conf[spark.dynamicAllocation.enabled]"]}
    instances: {$first: [$.spec.executor.instances, "$conf[spark.executor.instances]"]}
    executors:
      $if:
      - $dynamic
      - $max: [0, $instances, $.spec.dynamicAllocation.initialExecutors, $.spec.dynamicAllocation.minExecutors,
               "$conf[spark.dynamicAllocation.initialExecutors]", "$conf[spark.dynamicAllocation.minExecutors]"]
      - $first: [$instances, 1]
    selected:
      $each:
      - prefix
      - [spark.kubernetes.node.selector., {$join: [spark.kubernetes., $role.name, .node.selector.]}]
      - $each: [setting, $conf, {$entry: [{$after: [$setting.key, $prefix]}, $setting.value]}]
    claims:
      $each:
      - setting
      - $conf
      - - $after: [$setting.key, spark.kubernetes.driver.volumes.persistentVolumeClaim.]
        - $after: [$setting.key, spark.kubernetes.executor.volumes.persistentVolumeClaim.]
    templateFile: {$first: ["$conf[spark.kubernetes.driver.podTemplateFile]",
                            "$conf[spark.kubernetes.executor.podTemplateFile]"]}
    template:
      metadata: {labels: $role.spec.labels, annotations: $role.spec.annotations}
      spec:
        containers:
        - name: {$first: [$role.spec.template.spec.containers.0.name, {$join: [spark-kubernetes-, $role.name]}]}
          image: {$first: [$role.spec.image, $.spec.image]}
          resources:
            requests: {cpu: $role.cores, memory: $memory}
            limits:
              $merge:
              - {cpu: $role.spec.coreLimit, memory: $memory}
              - $role.gpus
              - $entry: [$role.spec.gpu.name, $role.spec.gpu.quantity]
        - $role.spec.sidecars
        initContainers: $role.spec.initContainers
        nodeSelector: {$merge: [{}, $selected, $.spec.nodeSelector, $role.spec.nodeSelector]}
        affinity: $role.spec.affinity
        tolerations: $role.spec.tolerations
        hostNetwork: $role.spec.hostNetwork
        priorityClassName: $role.spec.priorityClassName
        schedulerName: {$first: [$role.spec.schedulerName, {$if: [{$is: [$.spec.batchScheduler, volcano, yunikorn]},
                                                                  $.spec.batchScheduler]}]}
        terminationGracePeriodSeconds: $role.spec.terminationGracePeriodSeconds
        volumes:
          $each: [volume, $.spec.volumes,
                  {$if: [{$is: [$volume.name, {$each: [mount, $role.spec.volumeMounts, $mount.name]}]}, $volume]}]
  pods:
    job: true
    children: [Pod]
    suspend: $.spec.suspend
    queue: $.spec.batchSchedulerOptions.queue
    elastic: {$not: {$not: $dynamic}}
    inOrder: true
    unmodelled: {$if: [$templateFile, podTemplateFile, {$if: [$claims, claims in sparkConf]}]}
    maxRestarts:
      $if:
      - $is: [$.spec.restartPolicy.type, Always]
      - 2147483647
      - $if: [{$is: [$.spec.restartPolicy.type, OnFailure]}, $.spec.restartPolicy.onFailureRetries]
    roles:
      $each:
      - role
      - $roles
      - name: $role.name
        parallelism: {$if: [$isDriver, 1, $executors]}
        firstIndex: 1
        endsJob: $isDriver
        serves: {$not: $isDriver}
        backoffLimit: {$if: [$isDriver, 0]}
        podName: {$if: [$isDriver, {$first: [$role.spec.podName, "{name}-driver"]}, "{name}-exec-{index}"]}
        labels:
          spark-role: "{role}"
          spark-app-name: "{name}"
          spark-app-selector: "spark-{name}"
          spark-exec-id: {$if: [{$not: $isDriver}, "{index}"]}
          sparkoperator.k8s.io/app-name: "{name}"
          sparkoperator.k8s.io/launched-by-spark-operator: "true"
        template: {$merge: [$role.spec.template, $template]}
