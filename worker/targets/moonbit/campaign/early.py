"""A hunt's first seeds may be searched on js, before wasm has its libraries. Their verdicts wait for all backends."""

from pathlib import Path

from msgspec.structs import replace

from broker import folder
from broker.model.layout import EARLY, sample_path
from broker.model.messages import MoonBitWork, Searched
from broker.model.records import Sample
from worker.targets.moonbit.campaign.saved import open_evidence
from worker.targets.moonbit.toolchains.stages import FIRST_CONFIGURATIONS, has_stages_left


def on_js_alone(work: MoonBitWork) -> MoonBitWork | None:
    """Return the early part of a plain hunt whose compiler is not installed yet. Any other campaign waits."""
    generation, plan = work.generation, work.plan
    is_plain_hunt = generation.generator == "all" and not (generation.focus or work.baseline or plan.inject_fault)
    if not (is_plain_hunt and set(FIRST_CONFIGURATIONS) <= set(plan.configurations)):
        return None
    early = replace(work, plan=replace(plan, configurations=FIRST_CONFIGURATIONS), is_early=True)
    return early if has_stages_left(plan.toolchain) else None


def searched_early(root: Path, index: int) -> Searched | None:
    """Return what the early hunt handed in for this sample, if it got so far."""
    early = root / EARLY
    if not (early / sample_path(index)).exists():
        return None
    sample = folder.load(early / sample_path(index), Sample)
    if not (sample.case and sample.generation):
        return None
    return Searched(open_evidence(early / sample.case, early / str(sample.evidence)).programs, sample.generation)
