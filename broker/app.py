"""The one place that configures Celery.

Celery only carries orders to a pool. It keeps no results and redelivers nothing: left to itself it loses
the task of a killed child and repeats a long one, so the coordinator's leases own redelivery.
"""

from celery import Celery
from kombu.transport import TRANSPORT_ALIASES

from broker import codec
from broker.address import Address

SOCKET_TIMEOUT_SECONDS = 5

# At import, because a pool child that is spawned rather than forked gets the app without calling make_app.
codec.register()
TRANSPORT_ALIASES["folder"] = "broker.embedded:Transport"


def task_name(job_type: type) -> str:
    return f"moonfarm.{job_type.__name__.lower()}"


def make_app(address: Address) -> Celery:
    app = Celery("moonfarm", set_as_current=False)
    url = "folder://localhost" if address.folder else address.url
    app.conf.update(
        broker_read_url=url,
        broker_write_url=url,
        broker_url=url,
        broker_transport_options=_transport_options(address),
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        task_serializer=codec.SERIALIZER,
        # Flower's events and Celery's control messages are JSON.
        accept_content=[codec.SERIALIZER, "json"],
        task_ignore_result=True,
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_send_task_events=True,
        worker_redirect_stdouts=False,
    )
    return app


def _transport_options(address: Address) -> dict[str, object]:
    if address.folder:
        return {"root": str(address.folder)}
    return {
        # With the emulation on, a worker can crash when Redis restarts.
        "ack_emulation": False,
        "priority_steps": [0],
        "socket_timeout": SOCKET_TIMEOUT_SECONDS,
        "socket_connect_timeout": SOCKET_TIMEOUT_SECONDS,
    }
