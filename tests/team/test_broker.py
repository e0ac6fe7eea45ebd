import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from queue import Empty

import kombu.simple
import pytest
from redis import RedisError

from annotation.config.celery import EMBEDDED, free_slots_after_failed_acks


def test_the_embedded_broker_gives_each_message_to_one_taker_in_order_and_keeps_none(settings, tmp_path):
    settings.BROKER_FILE = tmp_path / "broker ?#%.sqlite3"

    def connect():
        return kombu.Connection(EMBEDDED["broker_url"], transport=EMBEDDED["broker_transport"])

    def take_all(name):
        taken = []
        with connect() as connection, suppress(Empty):
            while True:
                taken.append(connection.SimpleQueue(name, no_ack=True).get_nowait().payload)
        return taken

    with connect() as connection:
        for number in range(300):
            connection.SimpleQueue("quick" if number % 3 else "media").put(number)
    with ThreadPoolExecutor(3) as pool:
        shares = list(pool.map(take_all, ["quick"] * 3))
    assert all(share == sorted(share) for share in shares)
    assert sorted(number for share in shares for number in share) == [n for n in range(300) if n % 3]
    assert take_all("media") == list(range(0, 300, 3))
    with closing(sqlite3.connect(settings.BROKER_FILE)) as file:
        assert file.execute("SELECT count(*) FROM message").fetchone() == (0,)


def test_a_worker_has_room_again_after_redis_missed_its_acknowledgement(redis):
    free_slots_after_failed_acks()
    channel = kombu.Connection(redis.url).channel()
    channel.basic_qos(prefetch_count=1)
    queue = kombu.simple.SimpleQueue(channel, "quick")
    queue.put(1)
    message = queue.get_nowait()
    assert not channel.qos.can_consume()
    redis.stop()
    with pytest.raises(RedisError):
        message.ack()
    assert channel.qos.can_consume()
    redis.start()
