"""Load a campaign from the defaults, its file and each `--set` in turn, and check it before anything is made."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from broker.config.load import assemble, file_values, flag_values, kind_that_owns
from broker.errors import FarmError
from broker.model.campaign import Campaign
from broker.model.records import DEFAULT_KIND
from worker.planning.planner import CodeUnderTest
from worker.targets import planner_of


@dataclass(frozen=True)
class Submission:
    campaign: Campaign
    file: Path | None
    output_directory: Path
    sources: dict[str, Path]
    """The files that the campaign names, by their cases' names."""
    code: CodeUnderTest | None = None


def load(file: Path | None, overrides: Sequence[str]) -> Submission:
    from_file = dict(file_values(file)) if file else {}
    from_flags = flag_values(overrides)
    values = from_file | from_flags
    chosen = str(values.get("kind", DEFAULT_KIND))
    planner = planner_of(chosen)
    for name in values:
        if (owner := kind_that_owns(name.partition(".")[0])) not in (None, chosen):
            raise FarmError(f"`{name}` has no effect when `kind` is {chosen}", f'remove it, or set kind = "{owner}"')
    campaign = assemble(values)
    planner.check_fields(campaign)

    def base_of(name: str) -> Path:
        return file.parent if file and name in from_file.keys() - from_flags.keys() else Path()

    campaign, sources = planner.prepare(campaign, file, base_of)
    code = planner.code_under_test(campaign)
    try:
        output = base_of("output.directory") / Path(campaign.output.directory).expanduser()
        return Submission(campaign, file, _shortest(output), sources, code)
    except RuntimeError:
        raise FarmError("`output.directory` starts with an unknown user's home", "write the whole path") from None


def _shortest(folder: Path) -> Path:
    """Return the folder's real path, relative where it can be, so that `examples/../runs` is shown as `runs`."""
    real = Path(os.path.realpath(folder))
    return real.relative_to(Path.cwd()) if real.is_relative_to(Path.cwd()) else real
