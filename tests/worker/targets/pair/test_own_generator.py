"""A person's own `generate`, and the titles of what it finds."""

from contextlib import closing

import pytest

from broker.errors import FarmError
from broker.model.pairs import CaseSpec, JitSpec, Specimen, Suite
from worker.context import Context
from worker.targets.pair import judge
from worker.targets.pair.naming import reduced
from worker.targets.pair.runner import PairRunner
from worker.targets.pair.titles import title


def generated(folder, *command):
    with closing(Context("here", None)) as context:
        runner = PairRunner(context, Suite(generate=command, work_dir=str(folder)), 0)
        return runner.generated(Specimen(case=CaseSpec(name="seed 7"), file_name="case", seed=7))


def test_a_script_is_found_from_the_work_folder_but_a_setting_is_left_alone(tmp_path):
    for name in ("gen.sh", "small", "7"):
        (tmp_path / name).write_text('echo "$@"')
    assert generated(tmp_path, "sh", "gen.sh", "small", "{seed}") == "small 7\n"


def test_the_advice_for_a_missing_script_says_where_it_was_sought(tmp_path):
    with pytest.raises(FarmError) as raised:
        generated(tmp_path, "sh", "gen.sh")
    assert raised.value.cure.startswith(f"there is no `gen.sh` in {tmp_path}")


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (
            '#include <stdio.h>\nint main() { char v = 213; printf("%d", v); }',
            "AOT prints `213` where JIT prints `-43`",
        ),
        ("#include <sys/types.h>\nint main() { return labs(1); }", "AOT and JIT disagree on `labs`"),
        ("import os.path; print(math.ceil(a))", "AOT and JIT disagree on `math.ceil`"),
    ],
)
def test_a_title_does_not_blame_what_is_only_imported(source, said):
    suite = Suite(aot_exe="/bin/echo", aot_args=("213",), jit_spec=JitSpec(cmd="echo", args=("-43",)))
    specimen = Specimen(case=CaseSpec(name="seed 1"), source=source, file_name="case")
    with closing(Context("here", None)) as context:
        ran = PairRunner(context, suite, 0).run(specimen)
    (symptom,) = judge.symptoms_of_pair(ran, specimen)
    assert title(reduced(symptom.signature, specimen, suite), specimen, ran.row) == said
