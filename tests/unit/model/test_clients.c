/* Clients are told apart by whole names, as the distributions of Kubernetes show them. */
#include "base/text.h"
#include "model/clients.h"
#include "tests/support/unit.h"

#define ACCOUNT "system:serviceaccount:"
#define SYSTEM ACCOUNT "kube-system:"
#define AGENT(program, end) program "/v1.34.3 (linux/amd64) kubernetes/df11db1" end
#define MANAGER "kube-controller-manager"

/* clang-format off */
static const struct logged {
    const char *name, *user, *agent;
    enum client_role role;
} logged[] = {
    { "kubeadm's scheduler", "system:kube-scheduler", AGENT("kube-scheduler", "/scheduler"), CLIENT_KUBE_SCHEDULER },
    { "a scheduler in an export without agents", "system:kube-scheduler", "", CLIENT_KUBE_SCHEDULER },
    { "a second kube-scheduler", SYSTEM "mine", AGENT("kube-scheduler", "/scheduler"), CLIENT_KUBE_SCHEDULER },
    { "k3s's scheduler", "system:kube-scheduler", AGENT("k3s", "/scheduler"), CLIENT_KUBE_SCHEDULER },
    { "AKS's scheduler", "aksService", AGENT("hyperkube", "/scheduler"), CLIENT_KUBE_SCHEDULER },
    { "Volcano", ACCOUNT "volcano-system:v", AGENT("vc-scheduler", ""), CLIENT_OTHER_SCHEDULER },
    { "KAI", ACCOUNT "kai-scheduler:scheduler", AGENT("scheduler", ""), CLIENT_OTHER_SCHEDULER },
    { "Airflow", ACCOUNT "airflow:airflow-scheduler", "OpenAPI-Generator/30.1.0/python", CLIENT_OTHER },
    { "an app named scheduler", ACCOUNT "shop:scheduler", AGENT("scheduler", ""), CLIENT_OTHER },
    { "OpenShift's operator for the scheduler", ACCOUNT "openshift-kube-scheduler-operator:openshift-kube-scheduler-operator",
      AGENT("cluster-kube-scheduler-operator", ""), CLIENT_OTHER },
    { "OpenShift's operator for the controllers", ACCOUNT "openshift-" MANAGER "-operator:" MANAGER "-operator",
      AGENT("cluster-" MANAGER "-operator", ""), CLIENT_OTHER },
    { "OpenShift's operator for the descheduler", ACCOUNT "openshift-kube-descheduler-operator:operator",
      AGENT("cluster-kube-descheduler-operator", ""), CLIENT_OTHER },
    { "the descheduler under a Helm release's name", SYSTEM "ops-tidy", AGENT("descheduler", "/descheduler"), CLIENT_DESCHEDULER },
    { "GKE's autoscaler", "system:cluster-autoscaler", "", CLIENT_NODE_AUTOSCALER },
    { "AKS's autoscaler", "aksService", AGENT("cluster-autoscaler", ""), CLIENT_NODE_AUTOSCALER },
    { "Karpenter", SYSTEM "karpenter", "karpenter/1.13.0", CLIENT_NODE_AUTOSCALER },
    { "a kubelet of Karpenter's", "system:node:karpenter-x1", AGENT("kubelet", ""), CLIENT_OTHER },
    { "a kubelet named like a program", "system:node:descheduler", AGENT("kubelet", ""), CLIENT_OTHER },
    { "a role named after Karpenter", "arn:aws:sts::1:assumed-role/karpenter-admin/me", AGENT("kubectl", ""), CLIENT_KUBECTL },
    { "kubectl with the scheduler's credentials", "system:kube-scheduler", AGENT("kubectl.exe", ""), CLIENT_KUBECTL },
    { "a user with a space", "Ann Smith", AGENT("oc", ""), CLIENT_KUBECTL },
    { "an add-on in kube-system", SYSTEM "aws-node-termination-handler", AGENT("node-termination-handler", ""), CLIENT_OTHER },
    { "a controller with its own account", SYSTEM "job-controller", AGENT(MANAGER, "/" SYSTEM "job-controller"), CLIENT_OTHER_CONTROLLER },
    { "a controller without one", "system:" MANAGER, AGENT(MANAGER, "/job-controller"), CLIENT_OTHER_CONTROLLER },
    { "a controller of k3s", SYSTEM "replicaset-controller", AGENT("k3s", "/" SYSTEM "replicaset-controller"), CLIENT_OTHER_CONTROLLER },
    { "an operator named like a controller", ACCOUNT "ml:job-controller", AGENT("manager", ""), CLIENT_OTHER },
    { "taint eviction with its own account", SYSTEM "node-controller", "", CLIENT_NODE_CONTROLLER },
    { "taint eviction without one", "system:" MANAGER, AGENT(MANAGER, "/node-controller"), CLIENT_NODE_CONTROLLER },
    { "k3s's pod garbage collector without one", "system:" MANAGER, AGENT("k3s", "/pod-garbage-collector"), CLIENT_NODE_CONTROLLER },
    { "a storage driver's node controller", SYSTEM "csi-node-controller", AGENT("csi", ""), CLIENT_OTHER },
    { "the namespace controller", "system:" MANAGER, AGENT(MANAGER, "/namespace-controller"), CLIENT_NAMESPACE_CONTROLLER },
    { "no user and no agent", "", "", CLIENT_OTHER },
};

/* As traces of format 2 hold them after --anonymize. */
static const struct stored {
    const char *text;
    enum client_role role;
} stored[] = {
    { "system:kube-x1 kube-x1 kube-scheduler", CLIENT_KUBE_SCHEDULER },
    { "x1 x2-x3 scheduler", CLIENT_OTHER_SCHEDULER },
    { "x1  descheduler", CLIENT_DESCHEDULER },
    { SYSTEM "system:x1:kube-system:x2 x2 cluster-autoscaler", CLIENT_NODE_AUTOSCALER },
    { SYSTEM "system:kube-x1-x2 kube-x1-x2/x3-x1 " MANAGER "/node-controller", CLIENT_NODE_CONTROLLER },
    { SYSTEM "system:kube-x1-x2 kube-x1-x2/x4-x1 " MANAGER, CLIENT_OTHER_CONTROLLER },
    { SYSTEM "system:x1:kube-system:x2-x3 x4 client", CLIENT_OTHER_CONTROLLER },
    { "system:node:x1 x2 client", CLIENT_OTHER },
    { "", CLIENT_OTHER },
};
/* clang-format on */

static void check_logged(void **state)
{
    const struct logged *row = *state;
    struct text client = { 0 };
    text_format(&client, "%s %.*s%s", row->user, (int)strcspn(row->agent, "/ "), row->agent,
                client_component(row->user, row->agent));
    assert_int_equal(client_role(text_string(&client)), row->role);
    text_reset(&client);
    text_format(&client, "x1 x2 %s", client_role_word(row->role));
    assert_int_equal(client_role(text_string(&client)), row->role);
    text_release(&client);
}

static void check_stored(void **state)
{
    const struct stored *row = *state;
    assert_int_equal(client_role(row->text), row->role);
}

int main(void)
{
    int failures = RUN_TABLE(logged, check_logged);
    failures += RUN_TABLE(stored, check_stored);
    return failures != 0;
}
