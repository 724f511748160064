"""`mlir`: programs in MLIR's core dialects, with no undefined behaviour and a known output."""

from broker.programs import EVERYTHING, Program, Programs
from broker.records import GenerationFacts
from broker.settings import Generation
from worker.sources.mlir.evaluate import output_of
from worker.sources.mlir.generate import generate
from worker.sources.mlir.render import render
from worker.sources.mlir.shrink import COST_MODEL, SPACE
from worker.sources.mlir.syntax import Tree
from worker.sources.protocol import Form, Made, Source

_SCAFFOLDING = (
    "func.func func.call arith.constant arith.bitcast scf.yield vector.print "
    "memref.global memref.get_global memref.load"
)


class Mlir(Source):
    revision = 1
    file_name = "case.mlir"
    scaffolding = frozenset(_SCAFFOLDING.split())

    def make(self, seed: int, settings: Generation, *, with_equivalents: bool = False) -> Made:
        return Made(_programs(generate(seed)), GenerationFacts(seed=seed, settings=settings, revision=self.revision))

    def form(self, saved: Programs, seed: int, settings: Generation, probe: str | None) -> Form[Tree] | None:
        start = generate(seed)
        return Form(start, SPACE, _programs, COST_MODEL) if _programs(start) == saved else None


def _programs(tree: Tree) -> Programs:
    return (Program(files={Mlir.file_name: render(tree)}, expected=output_of(tree), known=EVERYTHING),)
