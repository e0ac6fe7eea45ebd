"""Each place that relies on what a library does not document. A failure here means that the library changed.

pyproject.toml holds these libraries below their next release. tests/ml has the same for the ML stack.
"""

import gc
import io
import socket
import tarfile
import threading
from unittest.mock import Mock

import kombu
import pytest
from django.contrib.auth.middleware import AuthenticationMiddleware
from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import Model
from kombu.transport import redis
from waitress.server import create_server

from annotation.adapters import schema
from annotation.config import embedded_broker
from annotation.config.celery import EMBEDDED, free_slots_after_failed_acks
from annotation.management import web
from annotation.queries import heads
from annotation.queries.prepared import prepared
from tests.app import labelling, voting
from tests.app.suggesting import suggest_answers, suggest_boundaries
from tests.support.installation import until


def contents(row):
    """A row's values, with those of its annotations and of the related rows that came with it."""
    if not isinstance(row, Model):
        return row
    values = {name: (type(value), value) for name, value in vars(row).items() if name != "_state"}
    related = (field for field in row._meta.concrete_fields if field.is_relation and field.is_cached(row))
    return type(row), values, {field.name: contents(getattr(row, field.name)) for field in related}


def test_django_gives_the_same_rows_with_and_without_preparing(team, monkeypatch):
    """queries/prepared.py reuses Django's SQL compiler. A new prepared query must be reached from here."""
    call, compared = prepared.__call__, set()

    def both_ways(query, *given):
        rows = call(query, *given)
        assert list(map(contents, rows)) == list(map(contents, query.build(*given)))
        compared.add(query.build.__code__)
        return rows

    monkeypatch.setattr(prepared, "__call__", both_ways)
    team.contested()
    labelling.accepted(team.rita.send(team.rita.claim("review"), decision="approve"))
    labelling.finish(team, labelling.final(team))
    voting.captioned(team)
    voting.generate(team, hop1=1)
    labelling.accepted(team.ana.call("get", "videos/"))
    assert team.ben.claim("futurebench")
    voting.approve(team)
    suggest_boundaries(team.video(), 50)
    labelling.accepted(team.ana.send(team.ana.claim(), "suggestion"))
    suggest_answers(asking := labelling.final(team), [labelling.event()] * 2)
    labelling.accepted(team.ana.send(labelling.take(team.ana, "questions", asking), "suggestion"))
    team.project.heads.create(key="has_animal", number=2, weights={}), team.project.heads.create(number=1)
    assert dict(heads.numbers_in_use(team.project.pk)) == {"has_animal": 2, "": 0}
    every = {found.build.__code__ for found in gc.get_objects() if type(found) is prepared}
    assert sorted(f"{code.co_filename}:{code.co_firstlineno}" for code in every - compared) == []


def test_django_switches_autocommit_around_every_transaction(transactional_db, monkeypatch):
    """config/sqlite and config/postgres take the writers' turn in `set_autocommit`."""
    connection.ensure_connection()
    monkeypatch.setattr(connection, "set_autocommit", switch := Mock(wraps=connection.set_autocommit))
    with transaction.atomic(), transaction.atomic():
        pass
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        raise ZeroDivisionError
    assert [call.args[0] for call in switch.call_args_list] == [False, True, False, True]


@pytest.mark.one_database
def test_django_begins_a_transaction_through_its_execute_wrappers(transactional_db):
    """config/sqlite adds a wrapper to `execute_wrappers`, and waits there for SQLite's lock."""
    wrapper = Mock(side_effect=lambda execute, *statement: execute(*statement))
    with connection.execute_wrapper(wrapper), transaction.atomic():
        assert connection.execute_wrappers[1:] == [wrapper]
    assert wrapper.call_args.args[1] == "BEGIN IMMEDIATE"


def test_django_reports_each_migration_to_the_command(transactional_db, monkeypatch):
    """adapters/schema.py checks PostgreSQL's deferred constraints in `migration_progress_callback`."""
    monkeypatch.setattr(schema, "_settle", settle := Mock())
    call_command("migrate", "sessions", "zero", verbosity=0, skip_checks=True, stderr=io.StringIO())
    schema.migrate_forward()
    actions = [call.args[0] for call in settle.call_args_list]
    assert "unapply_success" in actions and actions[-1] == "apply_success"


def test_django_keeps_a_requests_user_where_the_log_looks(rf):
    """views/jobs/request_log.py reads `_cached_user`, so that a log line costs no query."""
    request = rf.get("/")
    request.session = {}
    AuthenticationMiddleware(print).process_request(request)
    assert "_cached_user" not in vars(request)
    assert request.user.is_anonymous and vars(request)["_cached_user"].is_anonymous


def test_waitress_makes_our_channel_which_waits_for_a_send():
    """management/web.py sets `channel_class`, and takes `outbuf_lock` in `writable`."""
    with web.listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        server = create_server(print, sockets=[listener], threads=1)
        server.channel_class = web._Channel
        until(lambda: server.handle_accept() or server.active_channels)
        [channel] = server.active_channels.values()
        asking = threading.Thread(target=channel.writable)
        with channel.outbuf_lock:
            asking.start()
            asking.join(0.1)
            assert asking.is_alive()
        asking.join()
        channel.close(), server.close(), server.task_dispatcher.shutdown()


def test_kombu_keeps_messages_through_our_channels_methods(settings, tmp_path):
    """config/embedded_broker.py implements `_put`, `_get`, `_size` and `_purge`."""
    settings.BROKER_FILE = tmp_path / "broker.sqlite3"
    with kombu.Connection(EMBEDDED["broker_url"], transport=embedded_broker.Transport) as broker:
        queue = broker.SimpleQueue("quick", no_ack=True)
        for number in range(3):
            queue.put(number)
        assert (queue.get_nowait().payload, queue.qsize(), queue.clear(), queue.qsize()) == (0, 2, 2, 0)


@pytest.mark.parametrize("patched", [False, True])
def test_kombu_frees_a_slot_after_a_failed_ack_only_with_our_patch(monkeypatch, patched):
    """config/celery.py replaces `redis.Channel.QoS`. Once Kombu frees the slot itself, delete that patch."""
    monkeypatch.setattr(redis.Channel, "QoS", redis.QoS)
    if patched:
        free_slots_after_failed_acks()
    slots = redis.Channel.QoS(Mock(**{"conn_or_acquire.side_effect": ConnectionError}), prefetch_count=1)
    slots._on_collect.cancel()
    kombu.transport.virtual.QoS.append(slots, "a message", "its tag")
    monkeypatch.setattr(slots, "pipe_or_acquire", Mock(side_effect=ConnectionError))
    with pytest.raises(ConnectionError):
        slots.ack("its tag")
    assert slots.can_consume() == patched


def test_tarfile_keeps_its_headers_and_its_place_where_we_look():
    """adapters/backups/archive.py and adapters/exports/shards.py clear `members`, and read `offset`."""
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as tar:
        for name in ("one", "two"):
            tar.addfile(tarfile.TarInfo(name))
    file.seek(0)
    with tarfile.open(fileobj=file, mode="r:") as tar:
        assert [tar.next()] == tar.members and tar.offset == tarfile.BLOCKSIZE
        tar.members.clear()
        assert (tar.next().name, len(tar.members), tar.next()) == ("two", 1, None)
