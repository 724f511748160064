"""A notice board on the broker, where workers and coordinators say that they are alive.

A notice expires unless its owner posts it again, so a crash leaves nothing behind, and a Redis that has
lost its data is whole again within a heartbeat.
"""

import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol, cast

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from broker.address import Address
from broker.app import SOCKET_TIMEOUT_SECONDS
from broker.embedded import write_whole
from broker.errors import FarmError

NOTICE_SECONDS = 12


class Board(Protocol):
    def post(self, topic: str, owner: str, notice: bytes) -> None: ...

    def withdraw(self, topic: str, owner: str) -> None: ...

    def read(self, topic: str, owner: str) -> bytes | None: ...

    def read_all(self, topic: str) -> list[bytes]: ...

    def close(self) -> None: ...


class RedisBoard:
    def __init__(self, url: str) -> None:
        try:
            self._redis = redis.Redis.from_url(
                url,
                socket_timeout=SOCKET_TIMEOUT_SECONDS,
                socket_connect_timeout=SOCKET_TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 0),
            )
            self._redis.connection_pool.make_connection()  # It checks the options, and does not connect.
        except (ValueError, TypeError, redis.RedisError):
            raise FarmError("the broker's URL has a bad option", "correct or remove what follows the `?`") from None

    def post(self, topic: str, owner: str, notice: bytes) -> None:
        self._redis.set(f"moonfarm.{topic}.{owner}", notice, ex=NOTICE_SECONDS)

    def withdraw(self, topic: str, owner: str) -> None:
        self._redis.delete(f"moonfarm.{topic}.{owner}")

    def read(self, topic: str, owner: str) -> bytes | None:
        return cast("bytes | None", self._redis.get(f"moonfarm.{topic}.{owner}"))

    def read_all(self, topic: str) -> list[bytes]:
        keys = set(self._redis.scan_iter(f"moonfarm.{topic}.*", count=1000))
        notices = cast("list[bytes | None]", self._redis.mget(keys)) if keys else []
        return [notice for notice in notices if notice]

    def close(self) -> None:
        self._redis.close()


class FolderBoard:
    def __init__(self, root: Path) -> None:
        self._root = root

    def post(self, topic: str, owner: str, notice: bytes) -> None:
        write_whole(self._root / topic / owner, notice, self._root)

    def withdraw(self, topic: str, owner: str) -> None:
        (self._root / topic / owner).unlink(missing_ok=True)

    def read(self, topic: str, owner: str) -> bytes | None:
        path = self._root / topic / owner
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime < NOTICE_SECONDS:
                return path.read_bytes()
        return None

    def read_all(self, topic: str) -> list[bytes]:
        return [notice for path in (self._root / topic).glob("*") if (notice := self.read(topic, path.name))]

    def close(self) -> None:
        """Nothing is held open."""


def open_board(address: Address) -> Board:
    return FolderBoard(address.folder) if address.folder else RedisBoard(address.url)
