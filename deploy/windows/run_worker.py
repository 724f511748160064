"""What the scheduled task runs. A task has no environment or log of its own, and anyone can read its command line.

The worker runs in this very process, so that stopping the task stops it.
"""

import json
import os
import sys
from pathlib import Path


def run(folder: Path) -> int:
    # Windows PowerShell begins UTF-8 with a byte order mark.
    settings = json.loads((folder / "worker.json").read_text(encoding="utf-8-sig"))
    data = folder / "data"
    os.environ.update(FARM_BROKER_URL=settings["broker"], FARM_CACHE_DIR=str(data / "cache"))
    sys.stdout = sys.stderr = (data / "worker.log").open("a", encoding="utf-8", buffering=1)

    from farm.cli import main  # Only now, so that a broken installation shows in the log.

    return main(["worker", *settings["options"]])


if __name__ == "__main__":
    sys.exit(run(Path(__file__).parent))
