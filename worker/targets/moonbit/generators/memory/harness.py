"""The code that makes a program watch its own memory. It comes after the probe, and no reduction changes it."""

from typing import NamedTuple

from msgspec.structs import replace

from broker.model.programs import MAIN_FILE, Program
from worker.targets.moonbit.generators.chains.recipes import ALIKE_EVERYWHERE
from worker.targets.moonbit.generators.chains.screening import Driver
from worker.targets.moonbit.identity.memory import EARLY_FREE, HARNESS_MARK, LEAK, verdict_line
from worker.targets.moonbit.syntax.declarations import declarations

PAGES = """\
#cfg(target="wasm")
extern "wasm" fn pages() -> Int = "(func (result i32) memory.size)"
#cfg(not(target="wasm"))
fn pages() -> Int { 0 }
"""
# The memory doubles when it is full, which may happen once by chance. A leak of 16 bytes a round makes it happen twice.
_REPEAT = "for _ in 0..<10 {{ {0} }}\n  let before = pages()\n  for _ in 0..<9000 {{ {0} }}"
_HAS_GROWN = "pages() > 2 * before"
_CHURN = """\
let churning : Ref[Bool] = { val: false }
fn churn() -> Unit {
  if churning.val { ignore(Array::makei(12, i => FixedArray::make(1 + i / 6 * 4, 77))) }
}
"""
_PROBE = "fn probe() -> Unit"


class Harness(NamedTuple):
    text: str
    result_goes_to: str
    """The function to which a probe hands its result."""

    def around(self, probe: Program) -> Program:
        """Return the program in which the probe's `main` is watched. It prints nothing unless memory is at fault."""
        own = (each.text.replace("fn main", _PROBE, each.is_main) for each in declarations(probe.listing))
        text = "".join(f"{each}\n" for each in own) + f"\n{HARNESS_MARK}\n{self.text}"
        return replace(probe, files={MAIN_FILE: text}, expected="", known=ALIKE_EVERYWHERE)

    def probe_in(self, program: Program) -> Program | None:
        """Undo `around`, or return None if the program does not have this harness."""
        probe, _, harness = program.listing.partition(f"\n{HARNESS_MARK}\n")
        if not (program.is_one_file and harness == self.text):
            return None
        return replace(program, files={MAIN_FILE: probe.replace(_PROBE, "fn main", 1)})


FOR_LEAKS = Harness(
    f"""{PAGES}fn main {{
  {_REPEAT.format("probe()")}
  if {_HAS_GROWN} {{ println("{verdict_line(LEAK)}") }}
}}
""",
    "ignore",
)
FOR_EARLY_FREES = Harness(
    f"""{_CHURN}let noted : Ref[Int] = {{ val: 0 }}
fn note(result : Int) -> Unit {{ noted.val = result }}
fn main {{
  probe()
  probe()
  let undisturbed = noted.val
  churning.val = true
  probe()
  if noted.val != undisturbed {{ println("{verdict_line(EARLY_FREE)}") }}
}}
""",
    "note",
)
FOR_A_BATCH = Driver(
    f"""{PAGES}{_CHURN}fn watch(probe : () -> Int) -> Unit {{
  let undisturbed = probe()
  churning.val = true
  let disturbed = probe()
  churning.val = false
  {_REPEAT.format("ignore(probe())")}
  println("\\{{undisturbed}} \\{{disturbed}} \\{{{_HAS_GROWN}}}")
}}
""",
    "fn {}() -> Int",
    "watch({})",
    "",
    "{0} {0} false",
)
