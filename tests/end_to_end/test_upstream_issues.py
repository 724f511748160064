"""`farm findings upstream` on the real compiler."""

import json
from pathlib import Path

import pytest

BUGS = Path(__file__).parents[2] / "docs" / "bugs"
TRACKER = "https://example.org/vendor/core/issues"
BODIES = [
    "`[7, 8, 9].chunks(2147483647)` is empty.",
    "`[7, 8, 9].windows(2147483647)` is empty.",
    '```mbt\nextern "js" fn f() = "() => 1"\nfn main { f() }\n```',
    "```mbt\ntest { assert_eq(1, 2) }\n```",
]


@pytest.mark.full
def test_it_links_only_the_issue_that_shows_the_bug(farm):
    bug, on_npm = BUGS / "view-chunks-overflow.mbt", ("--set", "execution.toolchain=npm")
    assert farm("findings", "add", bug, "--expect", bug.with_suffix(".out"), *on_npm).status == 0
    issues = [{"body": body, "state": "OPEN", "url": f"{TRACKER}/{at}"} for at, body in enumerate(BODIES)]
    (farm.home / "issues.json").write_text(json.dumps(issues))
    report = farm("findings", "upstream", "issues.json", "--json", "--accept", *on_npm).json
    assert [(link["url"], link["status"]) for link in report["links"]] == [(f"{TRACKER}/0", "accepted")]
    assert [each["standing"] for each in report["issues"]] == ["fails", *["could not tell"] * 3]
    assert "foreign code" in report["issues"][2]["skipped"][0]
    assert farm("findings", "list", "--json").json[0]["upstream"] == f"{TRACKER}/0"
