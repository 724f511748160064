"""Commands of `@argparse`, and command lines that mostly fit them.

No word asks for help or for a version, which would end the program.
"""

from worker.dice import Dice
from worker.targets.moonbit.generators.interfaces.constants import Thresholds
from worker.targets.moonbit.semantics.models.command_lines import (
    POSITIONALS,
    SUBCOMMANDS,
    CommandSpec,
    Flag,
    Positional,
    ValuedOption,
)

_RANGES = ((0, 1), (0, 1), (1, 1), (1, 1), (0, None), (1, None), (0, 2), (1, 2), (2, 2))
_STRAYS = ("--", "-", "-z", "--z", "--v", "--no-v", "--o", "--o=", "-vo", "x", "b")


def command(dice: Dice, _: Thresholds) -> CommandSpec:
    depth = dice.pick((0, 0, 1, 1, 2))
    flag = Flag(
        dice.pick(("SetTrue", "SetFalse", "Count", "Count")),
        has_short_form=dice.chance(0.3),
        is_global=bool(depth) and dice.chance(0.85),
        is_negatable=dice.chance(0.6),
    )
    has_default = dice.chance(0.3)
    option = ValuedOption(
        appends=dice.chance(0.5),
        has_short_form=dice.chance(0.3),
        is_global=bool(depth) and dice.chance(0.85),
        is_required=not has_default and dice.chance(0.15),
        has_default=has_default,
        allows_hyphens=dice.chance(0.2),
    )
    positionals = tuple(Positional(*dice.pick(_RANGES)) for _ in range(dice.pick((0,) * 8 * depth + (0, 1, 2, 2))))
    return CommandSpec(
        flag if dice.chance(0.75) else None,
        option if dice.chance(0.5) else None,
        positionals,
        allows_hyphens=bool(positionals) and dice.chance(0.3),
        depth=depth,
    )


def words_for(spec: CommandSpec, dice: Dice) -> list[str]:
    """Draw a command line: the subcommands or the positionals in their order, and the rest anywhere among those."""
    uses = ["x", "y", "z", "w"][: dice.below(2 * len(spec.positionals) + 1)] or list(SUBCOMMANDS[: spec.depth])
    others = [dice.pick(_STRAYS)] * dice.chance(0.2)
    if spec.flag:
        forms = ["--v", *["--no-v"] * spec.flag.is_negatable, *["-v", "-vv"] * spec.flag.has_short_form]
        others += [dice.pick(forms) for _ in range(dice.below(5))]
    if spec.option:
        forms = ["--o k", "--o=m", "--o=a=b", "--o -n", *["-o k", "-om", "-o=n", "-o😀"] * spec.option.has_short_form]
        others += [dice.pick(forms) for _ in range(dice.pick((0, 1, 1, 1 + 2 * spec.option.appends)))]
    for each in others:
        uses.insert(dice.below(len(uses) + 1), each)
    return " ".join(uses).split()


def written_command(spec: CommandSpec) -> str:
    subcommands = ""
    for name in reversed(SUBCOMMANDS[: spec.depth]):
        subcommands = f"subcommands=[{_call('Command', name, subcommands)}]"
    pairs = zip(POSITIONALS, spec.positionals, strict=False)
    positionals = ", ".join(_positional(name, each, spec.allows_hyphens) for name, each in pairs)
    return _call(
        "@argparse.Command",
        "a",
        f"flags=[{_flag(spec.flag)}]" if spec.flag else "",
        f"options=[{_option(spec.option)}]" if spec.option else "",
        f"positionals=[{positionals}]" if positionals else "",
        subcommands,
    )


def _call(constructor: str, name: str, *settings: str) -> str:
    passed = ", ".join([f'"{name}"', *filter(None, settings)])
    return f"{constructor}({passed})"


def _flag(flag: Flag) -> str:
    return _call(
        "FlagArg",
        "v",
        f"action={flag.action}" * (flag.action != "SetTrue"),
        "short='v'" * flag.has_short_form,
        "global=true" * flag.is_global,
        "negatable=true" * flag.is_negatable,
    )


def _option(option: ValuedOption) -> str:
    return _call(
        "OptionArg",
        "o",
        "action=Append" * option.appends,
        "short='o'" * option.has_short_form,
        "global=true" * option.is_global,
        "required=true" * option.is_required,
        'default_values=["d"]' * option.has_default,
        "allow_hyphen_values=true" * option.allows_hyphens,
    )


def _positional(name: str, positional: Positional, allows_hyphens: bool) -> str:
    upper = "" if positional.most is None else f", upper={positional.most}"
    count = f"num_args=ValueRange(lower={positional.least}{upper})" * (positional != Positional())
    return _call("PositionArg", name, count, "allow_hyphen_values=true" * allows_hyphens)
