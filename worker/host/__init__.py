"""Run other people's programs so that none can outlast its limits, or us."""

from worker.host.environment import minimal_environment
from worker.host.process import Finished, observe, run
from worker.host.service import Service, ServiceEnded

__all__ = ["Finished", "Service", "ServiceEnded", "minimal_environment", "observe", "run"]
