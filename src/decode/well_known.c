#include "decode/well_known.h"

#include "base/text.h"
#include "decode/autoscaler_flags.h"
#include "decode/common_fields.h"
#include "decode/node_groups.h"
#include "model/kind.h"
#include "model/metrics_mark.h"

static const char annotations[] =
    "sla-waiting-time pod-group.scheduling.sigs.k8s.io scheduling.x-k8s.io/pod-group "
    "scheduling.k8s.io/group-name scheduling.volcano.sh/group-name scheduling.volcano.sh/group-min-member "
    "scheduling.volcano.sh/queue-name volcano.sh/hierarchy volcano.sh/hierarchy-weights "
    "volcano.sh/network-topology-mode volcano.sh/network-topology-highest-tier "
    "volcano.sh/job-name volcano.sh/job-namespace volcano.sh/preemptable volcano.sh/queue-name "
    "volcano.sh/sla-waiting-time volcano.sh/task-priority volcano.sh/task-spec volcano.sh/task-index "
    "volcano.sh/cooldown-time kueue.x-k8s.io/queue-name kueue.x-k8s.io/priority-class "
    "kueue.x-k8s.io/pod-group-name kueue.x-k8s.io/pod-group-total-count "
    "kueue.x-k8s.io/max-exec-time-seconds kueue.x-k8s.io/job-min-parallelism "
    "kueue.x-k8s.io/podset-required-topology kueue.x-k8s.io/podset-preferred-topology "
    "kueue.x-k8s.io/podset-slice-required-topology kueue.x-k8s.io/podset-group-name "
    "kueue.x-k8s.io/podset-slice-required-topology-constraints kueue.x-k8s.io/admission-gated-by "
    "kueue.x-k8s.io/job-completions-equal-parallelism kueue.x-k8s.io/local-queue-name "
    "kueue.x-k8s.io/podset-unconstrained-topology kueue.x-k8s.io/elastic-job yunikorn.apache.org/app-id "
    "yunikorn.apache.org/queue yunikorn.apache.org/task-groups yunikorn.apache.org/task-group-name "
    "yunikorn.apache.org/placeholder yunikorn.apache.org/schedulingPolicyParameters "
    "internal.yunikorn.apache.org/placeholder alibabacloud.com/gpu-count alibabacloud.com/gpu-milli "
    "alibabacloud.com/gpu-card-model alibabacloud.com/gpu-index descheduler.alpha.kubernetes.io/evict "
    "descheduler.alpha.kubernetes.io/prefer-no-eviction cluster-autoscaler.kubernetes.io/safe-to-evict "
    "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes "
    "cluster-autoscaler.kubernetes.io/scale-down-disabled " NODE_GROUP_NAME " " NODE_GROUP_MIN
    " " NODE_GROUP_MAX " "
    "cluster-autoscaler.kubernetes.io/enable-ds-eviction karpenter.sh/do-not-disrupt "
    "karpenter.sh/do-not-evict karpenter.sh/do-not-consolidate scheduling.koordinator.sh/eviction-cost "
    "gang.scheduling.koordinator.sh/name gang.scheduling.koordinator.sh/min-available "
    "gang.scheduling.koordinator.sh/groups gang.scheduling.koordinator.sh/match-policy "
    "gang.scheduling.koordinator.sh/network-topology-spec pod-group.scheduling.sigs.k8s.io/name "
    "pod-group.scheduling.sigs.k8s.io/min-available pod-group.scheduling.sigs.k8s.io/match-policy "
    "gang.scheduling.koordinator.sh/total-number gang.scheduling.koordinator.sh/mode "
    "gang.scheduling.koordinator.sh/waiting-time controller.kubernetes.io/pod-deletion-cost "
    "kubernetes.io/config.mirror volume.kubernetes.io/selected-node";

static const char labels[] =
    "metadata.name pod-template-hash controller-revision-hash job-name controller-uid applicationId "
    "spark-app-selector kubernetes.io/hostname kubernetes.io/os kubernetes.io/arch "
    "kubernetes.io/metadata.name beta.kubernetes.io/os beta.kubernetes.io/arch "
    "beta.kubernetes.io/instance-type topology.kubernetes.io/zone topology.kubernetes.io/region "
    "failure-domain.beta.kubernetes.io/zone failure-domain.beta.kubernetes.io/region "
    "node.kubernetes.io/instance-type node.kubernetes.io/lifecycle "
    "node.kubernetes.io/exclude-from-external-load-balancers node-role.kubernetes.io/control-plane "
    "node-role.kubernetes.io/master app.kubernetes.io/name app.kubernetes.io/instance "
    "app.kubernetes.io/version app.kubernetes.io/component app.kubernetes.io/part-of "
    "app.kubernetes.io/managed-by batch.kubernetes.io/job-name batch.kubernetes.io/controller-uid "
    "batch.kubernetes.io/job-completion-index apps.kubernetes.io/pod-index "
    "statefulset.kubernetes.io/pod-name karpenter.sh/nodepool karpenter.sh/provisioner-name "
    "karpenter.sh/capacity-type eks.amazonaws.com/nodegroup eks.amazonaws.com/capacityType "
    "cloud.google.com/gke-nodepool cloud.google.com/gke-spot cloud.google.com/gke-preemptible "
    "kubernetes.azure.com/agentpool kubernetes.azure.com/scalesetpriority alpha.eksctl.io/nodegroup-name "
    "kops.k8s.io/instancegroup doks.digitalocean.com/node-pool alibabacloud.com/nodepool-id "
    "agentpool node-pool nodepool kwok.x-k8s.io/node pod-complete.stage.kwok.x-k8s.io/delay "
    "koordinator.sh/evict-policy koordinator.sh/priority-class koordinator.sh/qosClass "
    "nvidia.com/gpu.product nvidia.com/gpu.present on-demand spot";

static const char taints_and_gates[] =
    "CriticalAddonsOnly ToBeDeletedByClusterAutoscaler DeletionCandidateOfClusterAutoscaler "
    "node.cloudprovider.kubernetes.io/uninitialized node.cloudprovider.kubernetes.io/shutdown "
    "node.kubernetes.io/not-ready node.kubernetes.io/unreachable node.kubernetes.io/unschedulable "
    "node.kubernetes.io/disk-pressure node.kubernetes.io/memory-pressure node.kubernetes.io/pid-pressure "
    "node.kubernetes.io/network-unavailable node.kubernetes.io/out-of-service karpenter.sh/disrupted "
    "karpenter.sh/disruption karpenter.sh/unregistered kueue.x-k8s.io/admission kueue.x-k8s.io/topology";

static const char resources[] =
    "cpu memory pods count/pods storage ephemeral-storage hugepages-64Ki hugepages-2Mi hugepages-32Mi "
    "hugepages-1Gi "
    "nvidia.com/gpu amd.com/gpu google.com/tpu aws.amazon.com/neuron vpc.amazonaws.com/pod-eni "
    "kubernetes.io/batch-cpu kubernetes.io/batch-memory";

static const char schedulers_and_classes[] =
    "default-scheduler volcano koord-scheduler yunikorn scheduler-plugins-scheduler "
    "system-cluster-critical system-node-critical";

static const char storage[] =
    "kubernetes.io/no-provisioner kubernetes.io/aws-ebs kubernetes.io/gce-pd kubernetes.io/azure-disk "
    "kubernetes.io/cinder kubernetes.io/portworx-volume ebs.csi.aws.com pd.csi.storage.gke.io "
    "disk.csi.azure.com cinder.csi.openstack.org pxd.portworx.com rancher.io/local-path openebs.io/local "
    "microk8s.io/hostpath";

static const char other_kinds[] =
    "JobSet.jobset.x-k8s.io LeaderWorkerSet.leaderworkerset.x-k8s.io PyTorchJob.kubeflow.org "
    "TFJob.kubeflow.org MPIJob.kubeflow.org RayCluster.ray.io RayJob.ray.io "
    "SparkApplication.sparkoperator.k8s.io kubernetes.io/job-controller kueue.x-k8s.io/multikueue";

bool is_scheduling_annotation(const char *key)
{
    return starts_with(key, "podsim/") ? is_one_of(key + strlen("podsim/"), OUR_ANNOTATIONS)
                                       : is_one_of(key, annotations);
}

/* As in nvidia.com/mig-1g.5gb. */
static bool is_gpu_slice(const char *text)
{
    static const char prefix[] = "nvidia.com/mig-";
    return starts_with(text, prefix) &&
           strspn(text + strlen(prefix), "0123456789gb.") == strlen(text + strlen(prefix));
}

bool is_well_known(const char *text)
{
    const char *const lists[] = { labels,  taints_and_gates, resources, schedulers_and_classes,
                                  storage, other_kinds };
    for (size_t i = 0; i < ARRAY_LEN(lists); i++)
        if (is_one_of(text, lists[i]))
            return true;
    return is_scheduling_annotation(text) || autoscaler_flag_of_key(text) || is_gpu_slice(text) ||
           kind_qualified_as(text) != KIND_OTHER || same(text, METRICS_ANNOTATION);
}
