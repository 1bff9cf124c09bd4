"""A real Kubernetes control plane on loopback."""

import contextlib
import gzip
import json
import os
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import yaml

from recorder.control_plane.api import Api
from recorder.control_plane.audit_policy import audit_policy
from recorder.control_plane.kubelets import Kubelets
from recorder.objects import Json
from recorder.waiting import wait_for

ACCOUNTS = {
    "karpenter": "system:serviceaccount:kube-system:karpenter",
    "koord-descheduler": "system:serviceaccount:koordinator-system:koord-descheduler",
    "kueue": "system:serviceaccount:kueue-system:kueue-controller-manager",
    "kube-state-metrics": "system:serviceaccount:kube-system:kube-state-metrics",
    "cluster-autoscaler": "system:serviceaccount:kube-system:cluster-autoscaler",
}
USERS = ["admin", "kubelet", "kube-scheduler", "kube-controller-manager", "addon", *ACCOUNTS.values()]


def free_ports(count: int) -> list[int]:
    """Probed together, so that they differ."""
    with contextlib.ExitStack() as stack:
        ports = [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
    return ports


class Cluster:
    """etcd and kube-apiserver in `home`; a scenario starts the other components that it needs."""

    def __init__(self, home: Path, level: str, nodes_boot: bool = False) -> None:
        """With `nodes_boot`, the API server taints each new node as not ready."""
        self.home, self.level, self.nodes_boot = home, level, nodes_boot
        self.port, self.store_port, self.peer_port = free_ports(3)
        self.children: list[subprocess.Popen[bytes]] = []
        self.files: dict[str, str] = {}  # kept beside the audit log
        self.packed: dict[str, bytes] = {}  # the same, compressed

    def __enter__(self) -> "Cluster":
        try:
            self.start_api_server()
        except BaseException:
            self.__exit__()
            raise
        self.api = Api(self.port, "admin")
        self.kubelets = Kubelets(self.port)
        return self

    def __exit__(self, *_: object) -> None:
        if hasattr(self, "kubelets"):
            self.kubelets.stopped = True
        for child in reversed(self.children):
            child.kill()
            child.wait()

    def spawn(self, program: str, *flags: str) -> None:
        with (self.home / f"{program}.log").open("wb") as log:
            # A proxy must never see the traffic between the components.
            direct = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
            self.children.append(subprocess.Popen([program, *flags], stdout=log, stderr=log, env=direct))

    def write(self, name: str, obj: Json) -> Path:
        (self.home / name).write_text(yaml.safe_dump(obj, sort_keys=False))
        return self.home / name

    def keep(self, name: str, obj: Json) -> Path:
        """Write a configuration file that is also part of the recording."""
        self.files[name] = self.write(name, obj).read_text()
        return self.home / name

    def kubeconfig(self, user: str) -> Path:
        server = {"server": f"https://127.0.0.1:{self.port}", "insecure-skip-tls-verify": True}
        return self.write(
            f"{user}.kubeconfig",
            {
                "apiVersion": "v1",
                "kind": "Config",
                "current-context": "c",
                "clusters": [{"name": "c", "cluster": server}],
                "users": [{"name": user, "user": {"token": user}}],
                "contexts": [{"name": "c", "context": {"cluster": "c", "user": user}}],
            },
        )

    def start_api_server(self) -> None:
        home, store, peer = self.home, f"http://127.0.0.1:{self.store_port}", f"http://127.0.0.1:{self.peer_port}"
        self.spawn(
            "etcd",
            f"--data-dir={home}/etcd",
            "--unsafe-no-fsync",
            f"--listen-client-urls={store}",
            f"--advertise-client-urls={store}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
        )
        subprocess.run(["openssl", "genrsa", "-out", home / "sa.key", "2048"], check=True, capture_output=True)
        names = {user: f"system:{user}" if user.startswith("kube-") else user for user in USERS}
        (home / "tokens").write_text("".join(f"{user},{name},{user},system:masters\n" for user, name in names.items()))
        disabled = "ServiceAccount" if self.nodes_boot else "ServiceAccount,TaintNodesByCondition"
        self.spawn(
            "kube-apiserver",
            f"--etcd-servers={store}",
            f"--cert-dir={home}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={self.port}",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=198.51.100.0/24",
            f"--token-auth-file={home}/tokens",
            "--authorization-mode=RBAC",
            f"--service-account-key-file={home}/sa.key",
            f"--service-account-signing-key-file={home}/sa.key",
            "--service-account-issuer=recorder",
            "--enable-priority-and-fairness=false",
            f"--disable-admission-plugins={disabled}",
            f"--audit-policy-file={self.keep('audit-policy.yaml', audit_policy(self.level))}",
            f"--audit-log-path={home}/audit.log",
            "--audit-log-maxsize=100000",
        )
        wait_for("the API server", self.is_up)

    def is_up(self) -> bool:
        try:
            return bool(Api(self.port, "admin").call("GET", "/api/v1/namespaces/default"))
        except (OSError, RuntimeError):
            time.sleep(0.5)
            return False

    def logged(self, program: str, text: str) -> bool:
        return text in (self.home / f"{program}.log").read_text(errors="replace")

    def start_scheduler(self, config: Json, scores: bool = True) -> None:
        config = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration", **config}
        self.keep("scheduler.yaml", config)
        connection = {**config.get("clientConnection", {}), "kubeconfig": str(self.kubeconfig("kube-scheduler"))}
        local = {**config, "clientConnection": connection, "leaderElection": {"leaderElect": False}}
        verbosity = "--vmodule=schedule_one=10" if scores else "--v=0"
        self.spawn("kube-scheduler", f"--config={self.write('local.yaml', local)}", "--secure-port=0", verbosity)
        wait_for("the scheduler", lambda: self.logged("kube-scheduler", "Starting Kubernetes Scheduler"))
        time.sleep(3)

    def start_controllers(self, *flags: str) -> None:
        controllers = "job,deployment,replicaset,statefulset,daemonset,disruption,garbagecollector"
        self.spawn(
            "kube-controller-manager",
            f"--kubeconfig={self.kubeconfig('kube-controller-manager')}",
            "--secure-port=0",
            "--leader-elect=false",
            f"--controllers={controllers}",
            *flags,
        )
        time.sleep(8)

    def kubectl(self, *words: str) -> str:
        command = ["kubectl", f"--kubeconfig={self.kubeconfig('admin')}", f"--cache-dir={self.home}/cache", *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def use_service_account(self, program: str) -> Path:
        """A kubeconfig for the program's usual service account, which is also what `KUBECONFIG` names from now on."""
        path = self.kubeconfig(ACCOUNTS[program]).rename(self.home / f"{program}.kubeconfig")
        os.environ["KUBECONFIG"] = str(path)
        return path

    def create_definitions(self, variable: str, adapt: Callable[[Json], Json] = dict) -> None:
        """Create the definitions in the folders that an environment variable lists."""
        for folder in os.environ[variable].split(os.pathsep):
            for path in sorted(Path(folder).glob("*.yaml")):
                self.api.create(adapt(next(doc for doc in yaml.load_all(path.read_text(), yaml.SafeLoader) if doc)))
        wait_for("the definitions", self.definitions_are_established)

    def definitions_are_established(self) -> bool:
        """`kubectl wait` fails at once if a definition has no conditions yet."""
        try:
            self.kubectl("wait", "crd", "--all", "--for=condition=Established", "--timeout=60s")
        except subprocess.CalledProcessError:
            return False
        return True

    def apply(self, name: str, objects: list[Json]) -> None:
        """Create objects, and keep them as a file."""
        copies = json.loads(json.dumps(objects))  # so that the YAML has no aliases
        self.files[name] = yaml.safe_dump_all(copies, sort_keys=False)
        for obj in objects:
            self.api.create(obj)

    def pack(self, name: str, text: str) -> None:
        self.packed[f"{name}.gz"] = gzip.compress(text.encode())

    def pack_log(self, program: str, wanted: Callable[[str], object] = bool) -> None:
        lines = (self.home / f"{program}.log").read_text().replace(f"{self.home}/", "").splitlines(keepends=True)
        self.pack(f"{program}.log", "".join(filter(wanted, lines)))
