import subprocess
import sys

FORKS_LATE = """
import os
from worker.service.local import end_later_children
end_later_children()
if os.fork():
    os.wait()
    print("parent")
else:
    print("child")
"""


def test_a_pool_child_that_is_forked_during_the_shutdown_does_not_live_on():
    ran = subprocess.run([sys.executable, "-c", FORKS_LATE], capture_output=True, text=True, check=True)
    assert ran.stdout == "parent\n"
