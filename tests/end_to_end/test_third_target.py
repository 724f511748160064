"""The target that docs/contributing.md shows, from its seed to its report."""

import re
import textwrap
from pathlib import Path

from tests.end_to_end.driver import flags

PAGE = Path(__file__).parents[2] / "docs/contributing.md"


def test_a_target_of_one_folder_and_one_row_is_hunted_reduced_reported_and_replayed(farm):
    section = PAGE.read_text(encoding="utf-8").partition("## Add a target")[2]
    farm.write("sums.py", textwrap.dedent(re.search(r"```python\n(.*?)```", section, re.S)[1]))
    # Python runs this as each of the farm's processes starts. It stands for the row in the table.
    farm.write("sitecustomize.py", 'from worker.targets import TARGETS\nTARGETS["sums"] = "sums:PLANNER"\n')
    farm.environment["PYTHONPATH"] = str(farm.home)

    ran = farm("run", "--jobs", 1, "--json", *flags("kind=sums", "seed_start=15", "sample_count=2"))
    (finding,) = ran.json["findings"]
    assert (ran.status, ran.json["consistent"], finding["seeds"], finding["confirmed"]) == (2, 1, [16], True)
    reproducer = (farm.task.root / finding["reproducer"]).read_text()
    assert len(reproducer.split()) == 1
    assert reproducer.strip() in (farm.task.root / "report.html").read_text()
    assert farm("replay", farm.task.root / finding["evidence"]).status == 2
    assert f"{finding['id']}  new        fails" in farm("findings", "recheck").stdout
    assert farm("audit", farm.task.root).status == 0
