"""No bug is lost, doubled or wrongly closed, no file is lost, and no value of a pair's `env` is kept."""

import signal

import pytest
import tomli_w

from tests.end_to_end.driver import finish, flags, read_json, wait_until
from tests.end_to_end.toys import SH, toy
from tests.stand_ins.install import install_moon, write_command

TOKEN = "s3cret-t0ken"
ONE_JOB = ("--jobs", 1)


def listed(farm):
    return farm("findings", "list", "--json").json


@pytest.mark.slow
def test_a_bug_that_needs_one_word_more_is_another_finding_and_nightly_tells_it(farm):
    named = {"name": "toy"}
    toy(farm, r"lib.alpha:\n", jit="sed 's/lib[.]alpha:/x/'", top=named)
    assert farm("nightly", "toy.toml", *ONE_JOB).status == 2
    toy(farm, r"lib.beta,lib.alpha\n", jit="sed -e 's/lib[.]alpha:/x/' -e 's/lib[.]beta,lib[.]alpha/y/'", top=named)
    second = farm("nightly", "toy.toml", *ONE_JOB)
    assert (second.status, "lib.beta" in second.stdout, len(listed(farm))) == (2, True, 2)


def test_a_reduction_that_was_cut_short_is_not_taken_for_a_known_bug(farm):
    # The second source has another bug. Its reduction stops while the first bug's word is still its only one.
    script = '[ $1 = 0 ] && echo lib.alpha || seq -f "%g lib.alpha" 100 400'
    generate, jit = ["sh", "-c", script, "generate", "{seed}"], "sed -e 's/^lib[.]alpha/x/' -e s/^333/y/"
    file = toy(farm, "", jit=jit, generate=generate, top={"sample_count": 2, "reduction": {"candidate_limit": 3}})
    findings = farm("submit", file, *ONE_JOB, "--json").json["findings"]
    stops = {read_json(farm.task.root / finding["reduction"])["stop_reason"] for finding in findings}
    assert ([finding["seeds"] for finding in findings], "already-known" in stops) == ([[0], [1]], False)


@pytest.mark.slow
def test_a_night_of_one_unnamed_pair_leaves_the_bug_of_another_open(farm):
    toy(farm, r"alpha()\n", jit="sed s/alpha/x/", file="faulty.toml")
    toy(farm, r"alpha()\n", jitSpec={"cmd": "cat", "args": ["{source}"]}, file="sound.toml")
    assert farm("nightly", "faulty.toml", *ONE_JOB).status == 2
    night = farm("nightly", "sound.toml", *ONE_JOB)
    assert (night.status, night.stdout, [each["state"] for each in listed(farm)]) == (0, "", ["known"])


def night_with_no_time_to_reduce(farm):
    """Its first seed's bug is confirmed in time. Its second seed's, which looks the same, comes too late."""
    script = r'case $1 in 0) echo "beta()";; 1) sleep 6; printf "one()\nalpha()\ntwo()\n";; *) echo "one()";; esac'
    top = {"name": "toy", "sample_count": 2, "duration": "5s"}
    toy(farm, "", jit="sed -e s/alpha/x/ -e s/beta/y/", generate=["sh", "-c", script, "x", "{seed}"], top=top)
    night = farm("nightly", "toy.toml", "--jobs", 2)
    (waiting,) = farm("findings", "list", "--json", "--state", "unreduced").json
    assert f"unreduced: {waiting['id']}" in night.stdout
    return waiting["id"]


@pytest.mark.slow
def test_a_wrong_result_that_was_not_reduced_is_kept_and_the_next_night_reduces_it_first(farm):
    waiting = night_with_no_time_to_reduce(farm)
    assert f"farm reduce {waiting}" in farm("findings", "show", waiting).stdout
    second = farm("nightly", "toy.toml", *ONE_JOB)
    assert (second.status, f"): {waiting} " in second.stdout) == (2, True), second.stdout
    assert "one()" not in farm("findings", "show", waiting, "--json").json["program"]
    assert farm("findings", "list", "--json", "--state", "unreduced").json == []


def test_a_finding_is_reduced_by_its_id(farm):
    file = toy(farm, r"one()\nalpha%s()\ntwo()\n", jit="sed s/alpha/x/")
    (finding,) = farm("submit", file, *ONE_JOB, "--json", *flags("reduction.candidate_limit=0")).json["findings"]
    ran = farm("reduce", finding["id"][:6], "--output", "small")
    assert (ran.status, "alpha" in ran.stdout, "one" in ran.stdout) == (0, True, False), ran.stderr
    assert farm("findings", "show", finding["id"], "--json").json["program"] == ran.stdout
    assert "The sides differ on the original too" in (farm.home / "small/report.md").read_text()


@pytest.mark.slow
def test_a_source_that_was_cut_with_no_validator_is_shown_with_its_original(farm):
    file = toy(farm, r"one()\nalpha()\n", jit="sed s/alpha/x/")
    ran = farm("submit", file, *ONE_JOB)
    assert ("unvalidated;" in ran.stdout, "confirmed" in ran.stdout) == (True, False)
    (finding,) = farm.task.summary["findings"]
    assert farm("findings", "show", finding["id"], "--json").json["original"] == "one()\nalpha()\n"
    assert all("one()" in (farm.task.root / name).read_text() for name in ("report.md", "report.html"))
    checked = farm("submit", file, *ONE_JOB, "--db", "other.db", *flags('aotjit.validate=["true"]'))
    assert "confirmed;" in checked.stdout


@pytest.mark.full
def test_a_result_that_cannot_be_confirmed_is_kept_and_marked(farm, tmp_path):
    # This `moon` crashes on the program everywhere but in a new folder, which only a confirmation gets.
    moon, seen = install_moon(tmp_path / "release/bin"), tmp_path / "folders"
    script = f"""
        if grep -qs marker main.mbt; then
          grep -qsx "$PWD" {seen} || echo "$PWD" >> {seen}
          if head -2 {seen} | grep -qx "$PWD"; then
            echo "Oops, the compiler has encountered an unexpected situation." >&2; exit 255
          fi
        fi
        exec {moon} "$@"
    """
    shim = write_command(tmp_path / "shims/moon", script)
    source = farm.write("bug.mbt", 'fn main {\n  println("marker")\n}\n')
    settings = flags('execution.configurations=["js-debug", "js-release"]', "reduction.candidate_limit=1")
    ran = farm("reduce", source, "--moon", shim, "--output", "small", *ONE_JOB, *settings)
    assert (ran.status, "marker" in ran.stdout, "unconfirmed" in ran.stderr) == (1, True, True), ran.stderr
    assert {"main.mbt", "UNCONFIRMED.md"} <= {path.name for path in (farm.home / "small").iterdir()}


@pytest.mark.slow
def test_a_night_prunes_only_what_it_wrote(farm):
    toy(farm, r"alpha()\n", jit="sed s/alpha/x/", top={"name": "toy", "nightly": {"keep_days": 0}})
    farm("submit", "toy.toml", *ONE_JOB)
    own = farm.task.root
    files = sorted(own.rglob("*"))
    farm("nightly", "toy.toml", *ONE_JOB)
    (annotated,) = set(farm.home.glob("runs/task-*")) - {own}
    notes = [annotated / "notes.md", next(annotated.glob("cases/*/attempts/*")) / "try this.lua"]
    for note in notes:
        note.write_text("mine")
    farm("nightly", "toy.toml", *ONE_JOB)
    (untouched,) = set(farm.home.glob("runs/task-*")) - {own, annotated}
    assert farm("nightly", "toy.toml", *ONE_JOB).status == 0
    assert sorted(own.rglob("*")) == files
    assert sorted(path for path in annotated.rglob("*") if path.is_file()) == sorted(notes)
    assert not untouched.exists()


def test_a_report_of_the_users_own_is_not_replaced(farm):
    toy(farm, r"alpha()\n", top={"output": {"directory": "."}})
    own = farm.write("report.html", "<p>mine</p>")
    assert farm("nightly", "toy.toml", *ONE_JOB).status == 0
    assert farm("report", ".").stdout == "moonfarm-report.html\n"
    assert own.read_text() == "<p>mine</p>"


def holders(farm, *said):
    files = (path for path in farm.home.rglob("*") if path.is_file() and path.name != "toy.toml")
    return [path for path in files if TOKEN.encode() in path.read_bytes()] + [
        each for each in said if TOKEN in str(each)
    ]


@pytest.mark.slow
def test_the_values_of_env_are_in_nothing_that_is_saved_or_shown_and_every_command_still_works(farm):
    jit = 'cat; echo "token $TOKEN" >&2; [ ${#TOKEN} = 12 ] && echo "wrong $TOKEN"'
    file = toy(farm, r"alpha()\n", jit=jit + "; :", env={"TOKEN": TOKEN})
    ran = farm("submit", file, *ONE_JOB, "--json")
    (finding,) = ran.json["findings"]
    said = [
        farm("replay", farm.task.root / finding["evidence"]),
        farm("findings", "recheck"),
        farm("findings", "export", "kept"),
        farm("replay", "kept"),
        farm("audit", farm.task.root),
        farm("submit", farm.task.root / "effective.toml", *ONE_JOB),
    ]
    assert ([each.status for each in said], "fails" in said[1].stdout) == ([2, 0, 0, 2, 0, 2], True)
    assert holders(farm, ran, *said) == []
    file.unlink()
    missing = farm("findings", "recheck")
    assert (missing.status, "the value of TOKEN is needed" in missing.stdout) == (3, True)
    assert farm("replay", "kept", TOKEN=TOKEN).status == 2


@pytest.mark.slow
def test_a_listed_case_with_env_is_resumed_and_its_reproducer_runs(farm):
    cases = [{"name": f"case {number}", "stdin": "a\nb\n", "env": {"TOKEN": TOKEN}} for number in range(12)]
    suite = {
        "cases": cases,
        "aotExe": SH,
        "aotArgs": ["-c", "sleep 0.1; cat"],
        "jitSpec": {"cmd": "sh", "args": ["-c", "[ ${#TOKEN} = 12 ] || exit 9; sed s/c/d/"]},
    }
    cases[-1]["stdin"] = "c\n"
    file = farm.write("toy.toml", tomli_w.dumps({"kind": "aotjit", "aotjit": suite}))
    with farm.start("submit", file, *ONE_JOB) as running:
        wait_until(lambda: list(farm.home.glob("runs/task-*/samples/*.json")), "a sample is saved")
        running.send_signal(signal.SIGINT)
        assert finish(running).status == 1
    ran = farm("resume", farm.task.root, *ONE_JOB, "--json")
    (finding,) = ran.json["findings"]
    assert (ran.json["consistent"], finding["confirmed"], holders(farm, ran)) == (11, True, [])
    compared = farm("compare", farm.task.root / finding["reproducer"], "--json", TOKEN=TOKEN)
    assert compared.json["firstMismatchField"] == "stdout"


def test_a_source_that_the_validator_refuses_says_so_and_no_recheck_confirms_it(farm):
    refuse = ["sh", "-c", "echo error: undefined >&2; exit 1"]
    ran = farm("submit", toy(farm, r"alpha()\n", jit="sed s/alpha/x/", validate=refuse), *ONE_JOB)
    assert ("error: undefined" in ran.stdout, "1 of the findings; do not file" in ran.stdout) == (True, True)
    (finding,) = listed(farm)
    assert "could not check" in farm("findings", "recheck").stdout
    shown = farm("findings", "show", finding["id"], "--format", "text").stdout
    assert "Do not file this. `aotjit.validate` refuses the program" in " ".join(shown.split())
