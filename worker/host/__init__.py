"""Run other people's programs so that none can outlast its limits, or us."""

from worker.host.environment import SECRETS, minimal_environment, without_secrets
from worker.host.process import Finished, observe, run
from worker.host.protection import hide_secrets, protections
from worker.host.scratch import scratch_folder
from worker.host.service import Service, ServiceEnded
from worker.host.streams import interrupt

__all__ = [
    "SECRETS",
    "Finished",
    "Service",
    "ServiceEnded",
    "hide_secrets",
    "interrupt",
    "minimal_environment",
    "observe",
    "protections",
    "run",
    "scratch_folder",
    "without_secrets",
]
