"""msgspec as kombu's serializer."""

import msgspec
from kombu import serialization

from broker.messages import MAX_MESSAGE_BYTES

SERIALIZER = "moonfarm"
CONTENT_TYPE = "application/x-moonfarm"


def _decode(body: bytes) -> object:
    if len(body) > MAX_MESSAGE_BYTES:
        raise ValueError(f"a message of {len(body)} bytes is over the limit of {MAX_MESSAGE_BYTES}")
    return msgspec.msgpack.decode(body)


def register() -> None:
    # kombu's type stubs know only serializers that make text.
    serialization.register(SERIALIZER, msgspec.msgpack.encode, _decode, CONTENT_TYPE, "binary")  # type: ignore[arg-type]
