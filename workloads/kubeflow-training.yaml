# The jobs of Kubeflow's Training Operator: each entry of the replica specs is a role.
kind: WorkloadKind
metadata: {name: kubeflow-training}
spec:
  group: kubeflow.org
  kinds: [PyTorchJob, TFJob, XGBoostJob, PaddleJob, JAXJob]
  definitions:
    replicaSpecs:
      $first: [$.spec.pytorchReplicaSpecs, $.spec.tfReplicaSpecs, $.spec.xgbReplicaSpecs,
               $.spec.paddleReplicaSpecs, $.spec.jaxReplicaSpecs]
    type: {$lower: $entry.key}
    leads: {$is: [$type, master, chief]}
  pods:
    job: true
    gang: true
    minAvailable: $.spec.runPolicy.schedulingPolicy.minAvailable
    queue: $.spec.runPolicy.schedulingPolicy.queue
    suspend: $.spec.runPolicy.suspend
    managedBy: {$if: [{$not: {$is: [$.spec.runPolicy.managedBy, kubeflow.org/training-operator]}},
                      $.spec.runPolicy.managedBy]}
    activeDeadlineSeconds: $.spec.runPolicy.activeDeadlineSeconds
    keepsPods: {$not: {$is: [$.spec.runPolicy.cleanPodPolicy, All, Running]}}
    hasScale: {$is: [$.kind, PyTorchJob]}
    elastic: {$if: [$.spec.elasticPolicy.metrics, true]}
    roles:
      $each:
      - entry
      - $replicaSpecs
      - name: $type
        parallelism: $entry.value.replicas
        endsJob: $leads
        serves: {$is: [$type, ps, evaluator]}
        podName: "{name}-{role}-{index}"
        labels:
          training.kubeflow.org/operator-name: {$join: [{$lower: $.kind}, -controller]}
          training.kubeflow.org/job-name: "{name}"
          training.kubeflow.org/job-role: {$if: [$leads, master]}
          training.kubeflow.org/replica-type: "{role}"
          training.kubeflow.org/replica-index: "{index}"
        template: $entry.value.template
---
# MPIJob, from the MPI Operator (v2beta1) or the Training Operator (v1).  The workers serve the launcher.
kind: WorkloadKind
metadata: {name: kubeflow-mpi}
spec:
  group: kubeflow.org
  kinds: [MPIJob]
  definitions:
    isV1: {$is: [$.apiVersion, kubeflow.org/v1]}
    workers: $.spec.mpiReplicaSpecs.Worker
    launcher: $.spec.mpiReplicaSpecs.Launcher
  pods:
    job: true
    gang: true
    children: [Job]
    minAvailable: $.spec.runPolicy.schedulingPolicy.minAvailable
    queue: $.spec.runPolicy.schedulingPolicy.queue
    suspend: $.spec.runPolicy.suspend
    managedBy:
      $if:
      - $not: {$is: [$.spec.runPolicy.managedBy, kubeflow.org/mpi-operator, kubeflow.org/training-operator]}
      - $.spec.runPolicy.managedBy
    activeDeadlineSeconds: $.spec.runPolicy.activeDeadlineSeconds
    keepsPods: {$not: {$is: [{$first: [$.spec.runPolicy.cleanPodPolicy, $.spec.cleanPodPolicy]}, All, Running]}}
    inOrder: {$is: [$.spec.launcherCreationPolicy, WaitForWorkersReady]}
    roles:
    - name: worker
      parallelism: {$first: [$workers.replicas, 0]}
      serves: true
      podName: "{name}-worker-{index}"
      labels:
        training.kubeflow.org/operator-name: &operator {$if: [$isV1, mpijob-controller, mpi-operator]}
        training.kubeflow.org/job-name: "{name}"
        training.kubeflow.org/job-role: {$if: [{$not: $isV1}, worker]}
        training.kubeflow.org/replica-type: {$if: [$isV1, worker]}
        training.kubeflow.org/replica-index: "{index}"
      template: $workers.template
    - name: launcher
      endsJob: true
      backoffLimit: {$if: [{$not: $isV1}, {$first: [$.spec.runPolicy.backoffLimit, 6]}]}
      podName: "{name}-launcher"
      generateName: {$not: $isV1}
      labels:
        training.kubeflow.org/operator-name: *operator
        training.kubeflow.org/job-name: "{name}"
        training.kubeflow.org/job-role: {$if: [$isV1, master, launcher]}
        training.kubeflow.org/replica-type: {$if: [$isV1, launcher]}
      template: $launcher.template
