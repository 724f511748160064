"""How types are written."""

from worker.targets.moonbit.ir.render.layout import listed
from worker.targets.moonbit.ir.types import ERROR, PASSED_ON, Type, is_function, is_object


def spelled(type_: Type) -> str:
    if is_function(type_):
        return "async " * type_.is_async + listed(map(spelled, type_.parameters)) + result_clause(type_)
    if type_.name == "Tuple":
        return listed(map(spelled, type_.args))
    if type_.name == "Option" and not type_.args[0].args and not is_object(type_.args[0]):
        return f"{type_.args[0].name}?"
    name = f"&{type_.name}" if is_object(type_) else type_.name
    return f"{name}[{', '.join(map(enclosed, type_.args))}]" if type_.args else name


def enclosed(type_: Type) -> str:
    """Write a type where a function's arrow or `raise` would run into what follows."""
    return f"({spelled(type_)})" if is_function(type_) else spelled(type_)


def result_clause(function: Type) -> str:
    if function.raises is None:
        effect = " noraise" * function.is_async
    else:
        effect = {ERROR: " raise", PASSED_ON: " raise?"}.get(function.raises, f" raise {function.raises.name}")
    return f" -> {enclosed(function.result)}{effect}"
