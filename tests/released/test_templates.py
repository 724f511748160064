"""The template generators give the programs and the right outputs that commit 6a4c06c gave."""

import hashlib

import pytest
from click.testing import CliRunner

from farm.cli.group import farm as command

# If one of these changes, saved seeds no longer mean what they did: undo the change, and leave the hash.
DIGESTS = {
    "template-rules-v1": "4de23528c38b5f3c5257456e48db6a1cdb27b96bde36612829a7ecdc4acfb5f1",
    "template-rules-v2": "0bee05a7bad29287c3baf68d173d123ebd0c0b9099357ec08c013effe5d4d83c",
}


@pytest.mark.parametrize("generator", DIGESTS)
def test_two_hundred_seeds_give_the_same_programs(generator):
    digest = hashlib.sha256()
    for seed in range(-(2**31), 2**31, 2**32 // 200 + 1):
        for more in ([], ["--expected"]):
            # In this process, since starting 400 of them would take minutes.
            arguments = ["generate", f"--seed={seed}", f"--set=generation.generator={generator}", *more]
            ran = CliRunner().invoke(command, arguments, catch_exceptions=False)
            assert ran.exit_code == 0, ran.output
            digest.update(ran.stdout_bytes)
    assert digest.hexdigest() == DIGESTS[generator]
