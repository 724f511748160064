"""What the end of a pair's campaign says of its cases."""

import tomli_w


def test_a_difference_a_timeout_and_a_failed_build_are_told_apart(farm):
    farm.write("a.sh", "echo error: one >&2; echo two >&2; exit 1 # refuse\n")
    farm.write("b.sh", "exec sleep 9\n")
    farm.write("c.sh", "true\ntrue\ntrue\necho $1\n")
    suite = {
        "sources": ["*.sh"],
        "build": [["sh", "-c", 'if grep -q refuse "$0"; then sh "$0"; fi', "{source}"]],
        "aotExe": "/bin/sh",
        "aotArgs": ["{source}", "0"],
        "jitSpec": {"cmd": "sh", "args": ["{source}", "1"]},
        "timeoutMs": 300,
        "graceMs": 0,
    }
    farm.write("pair.toml", tomli_w.dumps({"kind": "aotjit", "aotjit": suite, "reduction": {"candidate_limit": 1}}))
    ran = farm("submit", "pair.toml", "--jobs", 1)
    for text in (ran.stdout, (farm.task.root / "report.md").read_text()):
        assert 'The first difference is in c.sh.\n  stdout line 1: "0" on AOT, "1" on JIT\n' in text
        assert "Nothing could be compared in b.sh: both sides timed out after 300 ms." in text
        assert "The first failed build is a.sh, where sh exited 1: error: one\ntwo\n" in text
        assert "it stopped at reduction.candidate_limit" in text
        assert [each for each in ("one\\", "mismatch", "an output is missing", "(AOT)") if each in text] == []
    (finding,) = farm("findings", "list", "--json").json
    assert "from another row's" in farm("findings", "show", finding["id"]).stdout


def test_a_campaign_that_saved_no_case_does_not_advise_a_replay(farm):
    suite = {"generate": ["false"], "aotExe": "/bin/sh", "jitSpec": {"cmd": "sh"}}
    farm.write("pair.toml", tomli_w.dumps({"kind": "aotjit", "sample_count": 1, "aotjit": suite}))
    assert "gave no answer; the errors say why" in farm("submit", "pair.toml", "--jobs", 1).stdout
