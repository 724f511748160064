"""A source that reports what its orders carried. Run as a module, this is the `farm` command with it in the table."""

import json
import sys

from broker.model.programs import one_file
from broker.model.records import GenerationFacts
from farm.cli import main
from worker.targets.moonbit.generators import SOURCES
from worker.targets.moonbit.generators.protocol import Generated, Screening

CRASHES_A_RELEASE_BUILD = (
    "enum E { A; B(Int) }\nfn main { match E::A { A => println(1); _ if false => (); B(n) => println(n) } }\n"
)


class Learner(Screening):
    """It hands in one crash until it is told that the bug is known."""

    builds_on_programs = True

    def topics(self):
        return tuple("abcdefgh")

    def search(self, job, work, compiler):
        told = json.dumps({"known": len(job.known), "reproducers": job.reproducers, "kept": job.kept})
        facts = GenerationFacts(
            seed=job.seed, settings=work.generation, features=(told,), keep=(f"of {job.seed}",), tried=4, in_focus=1
        )
        return Generated((one_file("fn main { println(1) }\n" if job.known else CRASHES_A_RELEASE_BUILD),), facts)


if __name__ == "__main__":
    SOURCES["learner"] = "tests.end_to_end.learner:Learner"
    sys.exit(main())
