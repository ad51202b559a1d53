"""deploy/: the router for real, and the rest with the tools that read it."""

import concurrent.futures
import contextlib
import json
import re
import shlex
import shutil
import signal
import socket
import time

import pytest
import shaped
import yaml
from processes import ATTENTION, ROOT, SHAPED, run, serving, started, tool

DEPLOY = ROOT / "deploy"
KEYS = ["batch", 2, "past + seq", 12]
NGINX = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    {folders}
    upstream shaped {{ hash $shaped_key consistent; {servers} keepalive 64; }}
    include router.conf;
}}"""


@contextlib.contextmanager
def routed(folder, *daemons):
    """Yields the address of an nginx that has deploy's own router.conf, but for its port."""
    address = f"unix:{folder}/router"
    router = (DEPLOY / "kubernetes/router/router.conf").read_text()
    (folder / "router.conf").write_text(router.replace("listen 8080", f"listen {address}"))
    folders = "".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    servers = "".join(f"server {daemon.url.removeprefix('http://')} max_fails=0;" for daemon in daemons)
    (folder / "nginx.conf").write_text(NGINX.format(folders=folders, servers=servers))
    with started(tool("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "errors") as nginx:
        while not accepts(folder / "router"):
            assert nginx.poll() is None, (folder / "errors").read_text()
            time.sleep(0.02)
        yield address


def accepts(path):
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


def documents_of(daemon):
    listed = json.loads(shaped.Daemon(daemon.url).request("GET", "/v1/documents", []))
    return {each["id"] for each in listed["documents"]}


def test_a_document_stays_with_one_daemon(tmp_path):
    with serving() as one, serving() as other, routed(tmp_path, one, other) as address:
        client = shaped.Daemon(address)
        documents = [client.open(ATTENTION) for _ in range(40)]
        for document in documents:
            assert document.answer().shape("keys") == KEYS
            call = {"jsonrpc": "2.0", "id": 1, "method": "document.answer", "params": {"id": document.id}}
            curl = ["--unix-socket", tmp_path / "router", "-H", f"Shaped-Document: {document.id}", "localhost/rpc"]
            assert json.loads(run("curl", "--noproxy", "*", "--json", json.dumps(call), *curl))["result"]["ok"]
        ones, others = documents_of(one), documents_of(other)
        assert ones and others and len(ones) + len(others) == len(ones | others) == len(documents)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL], ids=["drained", "killed"])
def test_no_analysis_is_lost_when_a_daemon_stops(tmp_path, stop):
    with serving() as one, serving() as other, routed(tmp_path, one, other) as address:
        documents = [shaped.Daemon(address).open(ATTENTION) for _ in range(40)]
        assert documents_of(one)
        impatient = shaped.Daemon(address, retries=0, timeout=60)

        def analyze(past):
            if past == 500:
                one.send_signal(stop)
            return impatient.analyze(ATTENTION, bind={"past": past, "seq": 1}).shape("keys")[2]

        with concurrent.futures.ThreadPoolExecutor(16) as pool:
            assert list(pool.map(analyze, range(2000))) == list(range(1, 2001))
        assert one.wait(60) == (0 if stop == signal.SIGTERM else -stop)
        assert all(document.answer().shape("keys") == KEYS for document in documents)
        assert len(documents_of(other)) == len(documents)


def assert_serves(arguments):
    assert arguments[0] == "serve"
    with serving(*arguments[1:]) as daemon:
        assert shaped.Daemon(daemon.url).analyze(ATTENTION).ok
        daemon.kill()  # sooner than a drain delay


def test_the_kustomize_base_renders_and_fits_together():
    rendered = yaml.safe_load_all(run("kustomize", "build", DEPLOY / "kubernetes"))
    specs = {(each["kind"], each["metadata"]["name"]): each.get("spec") for each in rendered}
    for deployment, service in (("shaped", "shaped-pods"), ("shaped-router", "shaped")):
        labels = specs["Deployment", deployment]["template"]["metadata"]["labels"]
        assert specs["Service", service]["selector"] == labels
        assert specs["PodDisruptionBudget", deployment]["selector"]["matchLabels"] == labels
    assert specs["HorizontalPodAutoscaler", "shaped"]["scaleTargetRef"]["name"] == "shaped"
    templates = specs["Deployment", "shaped-router"]["template"]["spec"]["volumes"][0]
    assert ("ConfigMap", templates["configMap"]["name"]) in specs
    (container,) = specs["Deployment", "shaped"]["template"]["spec"]["containers"]
    assert container["image"] == run(SHAPED, "--version").strip().replace(" ", ":")
    assert_serves(container["args"])


def test_compose():
    compose = ["docker-compose", "--file", DEPLOY / "compose.yaml", "config"]
    assert_serves(yaml.safe_load(run(*compose, SHAPED_TOKEN="token"))["services"]["shaped"]["command"])
    assert "choose a token" in run(*compose, fails=True, SHAPED_TOKEN="")


def test_the_systemd_unit(tmp_path):
    unit = tmp_path / "shaped.service"
    unit.write_text((DEPLOY / unit.name).read_text().replace("ExecStart=shaped", f"ExecStart={SHAPED}"))
    run("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", unit)
    run("systemd-analyze", "security", "--offline=yes", "--threshold=15", unit)


def test_the_ci_examples(tmp_path):
    run("actionlint", DEPLOY / "ci/github-actions.yml")
    run("check-jsonschema", "--builtin-schema", "gitlab-ci", DEPLOY / "ci/gitlab-ci.yml")
    (tmp_path / "models").mkdir()
    shutil.copy(ATTENTION, tmp_path / "models")
    for example in (DEPLOY / "ci").iterdir():
        (command,) = re.findall(r"check --.*", example.read_text())
        run("sh", "-c", f"{shlex.quote(str(SHAPED))} {command}", cwd=tmp_path)


def test_promtool_accepts_the_metrics():
    with serving() as daemon:
        client = shaped.Daemon(daemon.url)
        client.open(ATTENTION)
        run("promtool", "check", "metrics", input=client.request("GET", "/metrics", []).decode())
