"""Dynamic Resource Allocation, one pod at a time.

A node has one slice for each driver, so the allocator's order is fixed.
"""

import itertools
import time
from random import Random

from recorder import manifests as make
from recorder.control_plane.cluster import Cluster
from recorder.objects import ZONE, Json
from recorder.scenarios.steps import SETTLE_S, add_nodes, submit_and_settle
from recorder.waiting import wait_for

GPU_DRIVER, NIC_DRIVER, FPGA_DRIVER = "gpu.example.com", "nic.example.com", "fpga.example.com"
ROOT = "resource.kubernetes.io/pcieRoot"
MODELS = {"t4": ("16Gi", 75), "l4": ("24Gi", 89), "a100": ("40Gi", 80), "a100-80gb": ("80Gi", 80), "h100": ("80Gi", 90)}
ATTRIBUTES, MEMORY = f'device.attributes["{GPU_DRIVER}"]', f'device.capacity["{GPU_DRIVER}"].memory'
CLASSES = {
    "gpu": [f'device.driver == "{GPU_DRIVER}"'],
    "gpu-large": [f'device.driver == "{GPU_DRIVER}"', f'{MEMORY}.compareTo(quantity("40Gi")) >= 0'],
    "gpu-inference": [f'device.driver == "{GPU_DRIVER}" && {ATTRIBUTES}.model in ["t4", "l4"]'],
    "nic": [f'device.driver == "{NIC_DRIVER}"'],
    "fpga": [f'device.driver == "{FPGA_DRIVER}"'],
}
DEVICE_SELECTORS = [
    f'{ATTRIBUTES}.model == "h100"',
    f'{ATTRIBUTES}.model.startsWith("a100")',
    f'{ATTRIBUTES}.model != "t4" && {ATTRIBUTES}.index < 4',
    f'{ATTRIBUTES}.capability >= 89 || {MEMORY}.isGreaterThan(quantity("64G"))',
    f'{ATTRIBUTES}.driverVersion.isGreaterThan(semver("550.0.0"))',
    f"has({ATTRIBUTES}.island)",
    f"cel.bind(gpu, {ATTRIBUTES}, gpu.ecc && gpu.numa == 0)",
    f'!{MEMORY}.isLessThan(quantity("24Gi"))',
]


def resource(kind: str, name: str, spec: Json) -> Json:
    return {"apiVersion": "resource.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def selectors(expressions: list[str]) -> list[Json]:
    return [{"cel": {"expression": expression}} for expression in expressions]


def pool(driver: str, name: str, devices: list[Json], **reach: object) -> Json:
    spec: Json = {
        "driver": driver,
        "pool": {"name": name, "generation": 1, "resourceSliceCount": 1},
        "devices": devices,
        **reach,
    }
    return resource("ResourceSlice", f"{name}-{driver}", spec)


def node_slices(rng: Random, node: str, kind: str) -> list[Json]:
    count, version = rng.choice([2, 4, 4, 8, 8]), rng.choice(["535.104.5", "550.54.15", "570.86.10"])
    gpus = []
    for index in range(count):
        model = rng.choice(["t4", "l4", "a100"]) if kind == "mixed" else kind
        facts: Json = {
            "model": {"string": model},
            "index": {"int": index},
            "capability": {"int": MODELS[model][1]},
            "numa": {"int": 2 * index // count},
            "ecc": {"bool": rng.random() < 0.8},
            "driverVersion": {"version": version},
            ROOT: {"string": f"pci0000:{index // 2:02}"},
        }
        facts |= {"island": {"int": index // 4}} if kind in ("a100-80gb", "h100") else {}
        gpus.append({"name": f"gpu-{index}", "attributes": facts, "capacity": {"memory": {"value": MODELS[model][0]}}})
    nics = [
        {"name": f"nic-{root}", "attributes": {ROOT: {"string": f"pci0000:{root:02}"}}}
        for root in range(count // 2)
        if rng.random() < 0.7
    ]
    return [
        pool(driver, node, devices, nodeName=node)
        for driver, devices in ((GPU_DRIVER, gpus), (NIC_DRIVER, nics))
        if devices
    ]


def zone_slice(zone: str) -> Json:
    """Devices on the network, which any node of the zone can use."""
    reach = {"nodeSelectorTerms": [{"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]}]}
    return pool(FPGA_DRIVER, f"zone-{zone}", [{"name": f"fpga-{index}"} for index in range(3)], nodeSelector=reach)


def device_request(device_class: str, count: int = 1, *wishes: str) -> Json:
    """A count of 0 asks for all that match."""
    amount = {"allocationMode": "ExactCount", "count": count} if count else {"allocationMode": "All"}
    return {"deviceClassName": device_class, "selectors": selectors(list(wishes)), **amount}


def claim(same: str = "", **requests: Json | list[Json]) -> Json:
    """A list is of alternatives, best first. All the devices agree on the attribute `same`."""
    asked: list[Json] = [
        {"name": name, "exactly": wanted}
        if isinstance(wanted, dict)
        else {"name": name, "firstAvailable": [{"name": f"choice-{rank}", **one} for rank, one in enumerate(wanted)]}
        for name, wanted in requests.items()
    ]
    return {"devices": {"requests": asked, "constraints": [{"matchAttribute": same}] if same else []}}


def templates(rng: Random) -> dict[str, Json]:
    partly = claim(gpu=device_request("gpu"), nic=device_request("nic"), spare=device_request("gpu"))
    partly["devices"]["constraints"] = [{"matchAttribute": ROOT, "requests": ["gpu", "nic"]}]
    return {
        **{f"count-{count}": claim(gpu=device_request("gpu", count)) for count in (1, 2, 4, 8)},
        **{
            f"wish-{index}": claim(gpu=device_request("gpu", rng.choice([1, 1, 2]), wish))
            for index, wish in enumerate(DEVICE_SELECTORS)
        },
        "class-large": claim(gpu=device_request("gpu-large")),
        "class-inference": claim(gpu=device_request("gpu-inference", 2)),
        "backtrack": claim(
            any=device_request("gpu"), first=device_request("gpu", 1, f"{ATTRIBUTES}.numa == 0", f"{ATTRIBUTES}.ecc")
        ),
        "match-numa": claim(f"{GPU_DRIVER}/numa", gpu=device_request("gpu", 2)),
        "match-model": claim(f"{GPU_DRIVER}/model", gpu=device_request("gpu", 3)),
        "match-island": claim(f"{GPU_DRIVER}/island", gpu=device_request("gpu-large", rng.randint(2, 4))),
        "match-root": claim(ROOT, gpu=device_request("gpu"), nic=device_request("nic")),
        "match-some": partly,
        "first-model": claim(
            gpu=[
                device_request("gpu", 1, DEVICE_SELECTORS[0]),
                device_request("gpu-large"),
                device_request("gpu-inference", 2),
            ]
        ),
        "first-count": claim(
            f"{GPU_DRIVER}/numa", gpu=[device_request("gpu", 4), device_request("gpu", 2), device_request("gpu-large")]
        ),
        "all-node": claim(gpu=device_request("gpu", 0)),
        "all-numa": claim(gpu=device_request("gpu", 0, f"{ATTRIBUTES}.numa == 1")),
        "zonal": claim(fpga=device_request("fpga")),
    }


def released(cluster: Cluster, running: list[Json]) -> bool:
    """Whether every allocated claim is held for running pods alone."""
    time.sleep(SETTLE_S)
    names = {pod["metadata"]["name"] for pod in running}
    states = [item["status"] for item in cluster.api.call("GET", "/apis/resource.k8s.io/v1/resourceclaims")["items"]]
    holders = [{user["name"] for user in state.get("reservedFor", [])} for state in states if "allocation" in state]
    return all(users and users <= names for users in holders)


def devices(cluster: Cluster, rng: Random) -> None:
    api = cluster.api
    nodes = [
        make.node(f"node-{i:02}", rng.choice(["8", "16", "32"]), rng.choice(["64Gi", "128Gi"]), {ZONE: "abc"[i % 3]})
        for i in range(22)
    ]
    add_nodes(cluster, nodes)
    kinds = rng.sample([*MODELS, "mixed"] * 3, 18)  # the last four nodes have no devices
    slices = [node_slices(rng, node["metadata"]["name"], kind) for node, kind in zip(nodes, kinds, strict=False)]
    late = [slices.pop() for _ in range(2)]  # their drivers start later
    recipes = templates(rng)
    shared = {
        "shared-gpu": claim(gpu=device_request("gpu")),
        "shared-pair": claim(f"{GPU_DRIVER}/numa", gpu=device_request("gpu-large", 2)),
        "shared-first": claim(gpu=[device_request("gpu", 1, DEVICE_SELECTORS[0]), device_request("gpu")]),
        "shared-fpga": claim(fpga=device_request("fpga")),
    }
    for obj in (
        *[resource("DeviceClass", name, {"selectors": selectors(rules)}) for name, rules in CLASSES.items()],
        *itertools.chain(*slices),
        zone_slice("a"),
        zone_slice("b"),
        *[resource("ResourceClaimTemplate", name, {"spec": spec}) for name, spec in recipes.items()],
        *[resource("ResourceClaim", name, spec) for name, spec in shared.items()],
    ):
        api.create(obj)
    cluster.start_controllers("--controllers=resourceclaim-controller", "--kube-api-qps=200", "--kube-api-burst=400")
    cluster.start_scheduler({})
    running: list[Json] = []
    for index in range(400):
        choices: list[list[str]] = [
            [],
            [rng.choice([*recipes])],
            ["count-1", rng.choice(["zonal", "match-root", "class-large"])],
        ]
        made = rng.choices(choices, [2, 14, 1])[0]
        joined = [rng.choice([*shared])] if rng.random() < (0.05 if made else 0.7) else []
        claims = [{"name": name, "resourceClaimTemplateName": name} for name in made]
        claims += [{"name": name, "resourceClaimName": name} for name in joined]
        template = make.template(
            "train", rng.choice(["500m", "1", "2", "4", "6"]), rng.choice(["2Gi", "8Gi", "24Gi"]), resourceClaims=claims
        )
        template["spec"]["containers"][0]["resources"]["claims"] = [{"name": c["name"]} for c in claims]
        template["spec"]["nodeSelector"] = {ZONE: rng.choice("abc")} if rng.random() < 0.15 else {}
        pod = make.pod(f"train-{index:03}", template)
        if submit_and_settle(cluster, pod):
            running.append(pod)
        if index % 20 == 19:
            time.sleep(SETTLE_S)
            for _ in range(max(2, len(running) - 36)):
                api.delete_now(running.pop(rng.randrange(len(running))))
            wait_for("the claims to be released", lambda: released(cluster, running))
            if index in (119, 239):
                for obj in late.pop():
                    api.create(obj)
            time.sleep(SETTLE_S * 2)
    cluster.files["final.yaml"] = cluster.kubectl(
        "get", "nodes,pods,deviceclasses,resourceslices,resourceclaimtemplates,resourceclaims", "-o", "yaml"
    )
