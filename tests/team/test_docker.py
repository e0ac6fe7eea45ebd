"""docker/, without an engine: what Compose makes of its files, and its services run natively."""

import json
import random
import re
import sys
from urllib.parse import urlencode

import pytest

from annotation.core.limits import UPLOAD_CHUNK_BYTES
from tests.conftest import running
from tests.support.clips import numbered
from tests.support.installation import until
from tests.support.servers import CHECKOUT
from tests.team.compose import Machine, Stack, configuration, image, stop

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the containers are Linux")

WORKERS = ("worker", "media", "segment", "beat")
METRICS_TOKEN = "for-prometheus-alone"
FILM = random.Random(0).randbytes(5 * 2**20)


@pytest.fixture(scope="module")
def machine():
    with running(Machine()) as machine:
        machine.make_volumes()
        machine.http = plain = Stack(machine, "http", "compose.yaml", LONGTAKE_METRICS_TOKEN=METRICS_TOKEN)
        machine.https = secure = Stack(machine, "https", "compose.yaml", "compose.https.yaml")
        plain.exec("secrets", *plain.command("secrets"))
        plain.start("redis")
        plain.start_postgres()
        plain.wait("redis")
        for name in ("web", *WORKERS):  # all at once on an empty database, as Compose does
            plain.start(name)
        secure.start("web")
        for stack in (plain, secure):
            stack.wait("web")
            stack.start("nginx")
            stack.wait("nginx")
        machine.token = plain.exec(
            "web", *["longtake", "adduser", "lead", "--role", "admin", "--token"]
        ).stdout.strip()
        machine.signed = {"Authorization": f"Token {machine.token}"}
        yield machine


@pytest.fixture(params=["http", "https"])
def stack(machine, request):
    return getattr(machine, request.param)


@pytest.fixture(scope="module")
def video(machine, tmp_path_factory):
    """Uploaded to one web process, finished on the other, and prepared by the media worker."""
    clip = numbered(tmp_path_factory.mktemp("clips") / "take.mp4").read_bytes()
    about = {"name": "take.mp4", "size": len(clip)}
    upload = machine.http.call(machine.token, "POST", "projects/default/uploads/", about)["id"]
    for stack, offset, part in ((machine.http, 0, clip[:500]), (machine.https, 500, clip[500:])):
        assert stack.ask(f"/api/uploads/{upload}/?offset={offset}", "PUT", part, machine.signed).status == 200
    return until(lambda: machine.http.call(machine.token, "GET", f"uploads/{upload}/")["video"])


@pytest.fixture(scope="module")
def film(machine, video):
    """The address of a stored file that is longer than one reply may be."""
    [original] = (machine.volumes / "media").rglob("original")
    original.with_name("proxy.mp4").write_bytes(FILM)
    machine.give(machine.volumes / "media")
    return f"/api/videos/{video}/files/proxy.mp4"


def logged(stack, name, reply):
    wanted = reply.headers["X-Request-Id"]
    return until(lambda: [line for line in stack.lines(name) if line.get("request_id") == wanted])[-1]


def test_no_container_is_root_and_only_nginx_is_published(machine):
    for services in (machine.http.services, machine.https.services):
        assert {name for name, service in services.items() if service.get("ports")} == {"nginx"}
        assert {name for name, service in services.items() if service.get("profiles")} == {"gpu"}
        for name, service in services.items():
            assert re.fullmatch(r"[1-9]\d*:[1-9]\d*", service["user"])
            assert name == "secrets" or (service["restart"] == "unless-stopped" and service["healthcheck"])
        assert all(mount["read_only"] for mount in services["nginx"]["volumes"])
        assert services["nginx"]["user"] == services["web"]["user"]
    assert [port["host_ip"] for port in machine.http.services["nginx"]["ports"]] == ["127.0.0.1"]


def test_each_volume_is_mounted_where_its_image_has_a_folder_of_its_user(machine):
    for service in machine.http.services.values():
        if service["image"].startswith("longtake-"):
            stage = image(service["image"].removeprefix("longtake-"))
            user, group = service["user"].split(":")
            owned = re.search(rf"install -d -o {user} -g {group} (.*)", "\n".join(line for _, line in stage))
            mounted = {mount["target"] for mount in service["volumes"] if mount["type"] == "volume"}
            assert mounted <= set(owned[1].split())
            assert dict(stage)["USER"] == service["user"]


def test_every_variable_that_the_settings_read_reaches_the_containers(machine):
    source = "".join(path.read_text() for path in (CHECKOUT / "annotation/config").glob("*.py"))
    read = set(re.findall(r'"(LONGTAKE_[A-Z_]+)"', source)) - {"LONGTAKE_DATA"}
    assert read - set(machine.http.services["web"]["environment"]) == set()
    assert read - set(machine.http.services["gpu"]["environment"]) == {"LONGTAKE_BEHIND_NGINX"}


def test_a_worker_on_another_machine_needs_the_servers_and_the_shared_media(machine):
    shared = configuration("compose.yaml", "compose.share.yaml", LONGTAKE_PRIVATE_ADDRESS="10.0.0.1")
    assert {port["host_ip"] for name in ("postgres", "redis") for port in shared[name]["ports"]} == {
        "10.0.0.1"
    }
    servers = {"DATABASE_URL": "postgres://first/longtake", "REDIS_URL": "redis://first"}
    with pytest.raises(ValueError, match="shared folder"):
        configuration("compose.remote.yaml", **servers)
    [gpu] = configuration("compose.remote.yaml", LONGTAKE_MEDIA_FOLDER="/mnt/media", **servers).values()
    assert gpu["environment"].items() >= servers.items()
    assert gpu["command"] == ["worker", "gpu"]


def test_the_pretrained_models_go_to_one_worker_and_every_service_knows_of_them():
    with pytest.raises(ValueError, match="set it to 1"):
        configuration("compose.yaml", "compose.models.yaml")
    services = configuration("compose.yaml", "compose.models.yaml", LONGTAKE_PRETRAINED="1")
    assert [name for name in services if services[name]["image"] == "longtake-models"] == ["segment"]
    assert {services[name]["environment"]["LONGTAKE_PRETRAINED"] for name in ("web", *WORKERS)} == {"1"}
    mounted = {mount["source"]: mount["target"] for mount in services["segment"]["volumes"]}
    assert mounted.keys() >= {"data", "media", "secrets"}
    assert dict(image("models"))["ENV"] == f"LONGTAKE_WEIGHTS={mounted['models']}/weights"


def test_passwords_are_made_once_and_the_servers_insist_on_them(machine):
    stack, folder = machine.http, machine.volumes / "secrets"
    before = {path.name: path.read_text() for path in folder.iterdir()}
    stack.exec("secrets", *stack.command("secrets"))
    assert {path.name: path.read_text() for path in folder.iterdir()} == before
    assert len(before["postgres"]) > 40
    assert before["postgres"] != before["redis"]
    assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o640}
    assert "NOAUTH" in stack.exec("redis", "redis-cli", "-p", "6379", "ping", check=False).stdout


def test_the_workers_do_their_jobs_and_say_so_in_json(machine, video):
    stack = machine.http
    stack.call(machine.token, "PATCH", "projects/default/", {"annotators": 1})
    work = until(lambda: stack.call(machine.token, "POST", "queues/boundaries/claim/"))
    answer = {"verdict": "multi-event", "boundaries": [25]}
    stack.call(machine.token, "POST", f"assignments/{work['id']}/submit/", answer)
    for name, kind in (("media", "ingest"), ("worker", "consensus")):
        done = until(lambda name=name, kind=kind: [n for n in stack.lines(name) if n.get("kind") == kind])
        assert done[-1].keys() >= {"time", "level", "message", "job", "queue", "attempt"}
    for name in WORKERS:
        until(lambda name=name: stack.lines(name))
        assert stack.processes[name].poll() is None
        assert stack.services[name]["healthcheck"] == stack.services["gpu"]["healthcheck"]
    assert stack.is_healthy("beat")
    scraped = stack.ask("/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"}).body.decode()
    assert 'longtake_answers{kind="boundaries"} 1.0' in scraped
    assert stack.ask("/metrics").status == 401
    assert machine.https.ask("/metrics").status == 404


@pytest.mark.parametrize(
    ("asked", "start", "end"),
    [
        ("bytes=10-19", 10, 20),
        ("bytes=-7", len(FILM) - 7, len(FILM)),
        ("bytes=0-4194303", 0, 4 * 2**20),
        ("bytes=100-", 100, 100 + 2 * 2**20),  # or a paused video would keep the connection
        ("bytes=5000000-", 5_000_000, len(FILM)),
    ],
)
def test_nginx_sends_the_range_of_a_video(machine, stack, film, asked, start, end):
    reply = stack.ask(film, headers=machine.signed | {"Range": asked})
    assert (reply.status, reply.headers["Content-Range"]) == (206, f"bytes {start}-{end - 1}/{len(FILM)}")
    assert reply.body == FILM[start:end]
    assert logged(stack, "web", reply)["status"] == 200  # it only gave its permission


def test_a_file_from_nginx_has_the_headers_of_one_from_longtake(machine, stack, film):
    through, direct = (stack.ask(film, headers=machine.signed, port=port) for port in (None, 8000))
    assert through.body == direct.body == FILM
    differing = {"Server", "Date", "Etag", "X-Request-Id", "Vary", "Allow", "Content-Disposition"}
    for name in set(direct.headers) - differing:
        assert through.headers.get_all(name) == direct.headers.get_all(name), name
    assert "default-src 'none'" in through.headers["Content-Security-Policy"]
    assert ("Strict-Transport-Security" in through.headers) == (stack.scheme == "https")
    assert not [name for name in through.headers if name.startswith(("X-Accel", "X-Longtake"))]
    assert stack.ask(film, headers=machine.signed | {"If-None-Match": through.headers["ETag"]}).status == 304
    assert stack.ask(film, headers=machine.signed | {"Range": "bytes=9000000-"}).status == 416


def test_nobody_gets_a_file_without_permission(machine, film):
    stack, command = machine.http, "longtake adduser eve --role admin --project other --token"
    outsider = {"Authorization": f"Token {stack.exec('web', *command.split()).stdout.strip()}"}
    assert [stack.ask(film, headers=who).status for who in ({}, outsider)] == [401, 404]
    inner = stack.ask(film, headers=machine.signed | {"X-Longtake-Accel": "1"}, port=8000)
    stored = inner.headers["X-Accel-Redirect"]
    for path in (stored, f"/{stored}", f"/static/..{stored}", stored.replace("-", "%2D", 1)):
        assert stack.ask(path, headers=machine.signed).status == 404
    assert stack.ask("/healthz", headers={"X-Accel-Redirect": stored}).body == b"ok\n"


def test_a_whole_chunk_passes_and_a_byte_more_is_refused_with_the_limit(machine, stack):
    about = {"name": f"{stack.scheme}.mp4", "size": 3 * UPLOAD_CHUNK_BYTES}
    upload = stack.call(machine.token, "POST", "projects/default/uploads/", about)["id"]
    path = f"/api/uploads/{upload}/?offset=0"
    refused = stack.ask(path, "PUT", None, machine.signed | {"Content-Length": str(UPLOAD_CHUNK_BYTES + 1)})
    assert refused.status == 413
    assert f"{UPLOAD_CHUNK_BYTES >> 20} MiB" in json.loads(refused.body)["detail"]
    assert stack.ask(path, "PUT", bytes(UPLOAD_CHUNK_BYTES), machine.signed).status == 200


def post_form(stack, path, fields, source="127.0.0.1", **headers):
    csrf = "c" * 32
    headers |= {
        "Content-Type": "application/x-www-form-urlencoded",
        "Cookie": f"longtake_csrf={csrf}",
        "Origin": stack.url,
    }
    return stack.ask(path, "POST", urlencode(fields | {"csrfmiddlewaretoken": csrf}), headers, source)


def test_wrong_passwords_lock_out_the_real_address_whatever_it_claims(machine):
    def attempt(source, claim):
        fields = {"username": "lead", "password": "wrong"}
        return post_form(machine.https, "/sign-in/", fields, source, **{"X-Forwarded-For": claim})

    replies = [attempt("127.0.0.2", f"192.0.2.{number}") for number in range(5)]
    assert [reply.status for reply in replies] == [200, 200, 200, 200, 429]
    assert attempt("127.0.0.3", "127.0.0.2").status == 200
    assert {logged(machine.https, name, replies[0])["client"] for name in ("web", "nginx")} == {"127.0.0.2"}


def test_plain_http_leads_to_https_and_the_deployment_check_is_clean(machine):
    stack = machine.https
    reply = stack.ask("/sign-in/?next=/", headers={"X-Forwarded-Proto": "https"}, port=8080)
    assert (reply.status, reply.headers["Location"]) == (301, f"{stack.url}/sign-in/?next=/")
    checked = stack.exec("web", "longtake", "check", "--deploy", "--fail-level", "WARNING")
    assert "no issues (0 silenced)" in checked.stdout


def test_a_nightly_backup_goes_to_the_backups_volume_and_restores(machine, video):
    stack = machine.http
    for service in stack.services.values():
        if folder := service.get("environment", {}).get("LONGTAKE_BACKUPS"):
            assert {mount["target"]: mount["source"] for mount in service["volumes"]}[folder] == "backups"
    task = "from annotation.tasks import nightly; nightly.delay()"  # as the scheduler does
    stack.exec("beat", "longtake", "shell", "-c", task)
    [nightly] = until(lambda: list((machine.volumes / "backups").glob("*-nightly.tar")))
    password = (machine.volumes / "secrets/postgres").read_text().strip()
    create = f"PGPASSWORD={password} createdb -h 127.0.0.1 -p 5432 -U longtake again"
    stack.exec("postgres", "sh", "-c", create)
    url = f"postgres://longtake:{password}@postgres:5432/again"
    said = stack.exec("web", "env", f"DATABASE_URL={url}", "longtake", "restore", nightly)
    assert ": 1 video," in said.stdout and "WARNING" not in said.stderr


def test_in_an_outage_health_checks_fail_and_no_log_holds_a_secret(machine):
    """Last, since it stops the servers."""
    stack = machine.http
    link = stack.exec("web", *["longtake", "adduser", "ana", "--role", "admin"]).stdout.strip()
    path = link.removeprefix(stack.url)

    def visit():
        stack.ask(f"/sign-in/?next={path}", headers=machine.signed | {"Referer": link})
        return stack.ask(path, headers={"Referer": link})

    assert logged(stack, "web", visit())["route"] == "/join/<str:secret>/"
    assert post_form(stack, path, {"password": "tangerine-42", "annotators": 3}).status == 302
    for name in WORKERS:
        stop(stack.processes[name])
    for name in ("postgres", "redis"):
        stop(stack.processes[name])
    assert visit().status >= 500
    assert stack.ask("/healthz").status == 503
    assert not any(map(stack.is_healthy, ("postgres", "redis", "web", "nginx")))
    health = stack.exec("worker", "longtake", "health", check=False)
    assert (health.returncode, health.stderr) == (1, "longtake: Cannot reach the database or the broker.\n")
    scraped = stack.ask("/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"})
    assert b"longtake_database_up 0.0" in scraped.body
    stop(stack.processes["web"])
    away = visit()
    assert (away.status, "Try again" in json.loads(away.body)["detail"]) == (503, True)
    # Before it stops: nginx kills a worker that is slow to end, and reports that in plain text.
    assert stack.lines("nginx")
    stop(stack.processes["nginx"])

    passwords = [(machine.volumes / "secrets" / name).read_text().strip() for name in ("postgres", "redis")]
    logs = health.stdout + "".join(path.read_text() for path in machine.folder.glob("*/*.log"))
    for secret in (path.split("/")[2], machine.token, METRICS_TOKEN, "tangerine-42", *passwords):
        assert secret not in logs
    assert not re.search(r"/join/\w", logs)
    assert all(stack.lines(name) for name in ("web", *WORKERS))
