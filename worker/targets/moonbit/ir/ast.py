"""The typed tree. Every expression and pattern carries its type, and the checker proves it right.

A statement is an expression that holds the rest of its block, so deleting one is replacing a node by its
child. `mut` is not stored: a variable or a field is mutable if something assigns to it.
`traversal` works from the fields' annotations: a `str` is a name, and a field that may be a `Wildcard` holds patterns.
"""

from typing import Literal as OneOf

from msgspec import Struct

from worker.targets.moonbit.ir.operations import Operation
from worker.targets.moonbit.ir.types import PASSED_ON, Type, function_of

Scalar = int | float | bool | str | bytes | None
"""A Char is its code point, and Unit is None."""
RangeOperator = OneOf["..<", "..<=", ">..", ">=.."]


class Node(Struct, frozen=True, gc=False):
    pass


class Detail(Struct, frozen=True, gc=False):
    """Part of a node, and no node itself."""


class Typed(Node, frozen=True):
    type: Type


class Literal(Typed, frozen=True):
    """An expression, or a pattern."""

    value: Scalar
    spelling: OneOf["plain", "escaped"] = "plain"
    """Escaped: an integer in hexadecimal, a Float in the fewest digits that round to it, text with escapes only."""


class Variable(Typed, frozen=True):
    """A local, a global or a function. As a pattern, a constant."""

    name: str


class Wildcard(Typed, frozen=True):
    pass


class Bind(Typed, frozen=True):
    name: str


class Destructure(Typed, frozen=True):
    variant: str
    fields: "tuple[Pattern, ...]"


class AnyVariant(Typed, frozen=True):
    """`MyError::_`."""


class Between(Typed, frozen=True):
    low: Literal | Variable | Wildcard
    high: Literal | Variable | Wildcard
    inclusive: bool


class Either(Typed, frozen=True):
    left: "Pattern"
    right: "Pattern"


class Alias(Typed, frozen=True):
    pattern: "Pattern"
    binder: Bind


class Rest(Node, frozen=True):
    """`..rest` in a sequence pattern or, with a literal, `.."text"`."""

    pattern: Bind | Wildcard | Literal


class Bits(Node, frozen=True):
    """A bit field in a pattern, such as `u4be(x)`."""

    signed: bool
    width: int
    endian: OneOf["be", "le"]
    pattern: "Pattern"


class Elements(Typed, frozen=True):
    items: "tuple[Pattern | Rest | Bits, ...]"


Pattern = Wildcard | Bind | Literal | Variable | Destructure | AnyVariant | Between | Either | Alias | Elements


class Arm(Node, frozen=True):
    pattern: Pattern
    guard: "Expression | None"
    body: "Expression"


class Primitive(Typed, frozen=True):
    """An operator or a call of the standard library."""

    operation: Operation
    args: "tuple[Expression, ...]"


class Construction(Typed, frozen=True):
    """A tuple, a struct or an enum's variant. The first two have the one variant ""."""

    variant: str
    args: "tuple[Expression, ...]"
    is_piped: bool = False


class Default(Typed, frozen=True):
    """`Default::default()`."""


class Project(Typed, frozen=True):
    target: "Expression"
    index: int


class Update(Typed, frozen=True):
    base: "Expression"
    index: int
    value: "Expression"


class Spread(Node, frozen=True):
    source: "Expression"


class Collection(Typed, frozen=True):
    """`[a, ..b]`, as any kind of array, a String or Bytes."""

    items: "tuple[Expression | Spread, ...]"


class Interpolation(Typed, frozen=True):
    parts: "tuple[Expression, ...]"


class Logic(Typed, frozen=True):
    operator: OneOf["&&", "||"]
    left: "Expression"
    right: "Expression"


class Is(Typed, frozen=True):
    value: "Expression"
    pattern: Pattern


class If(Typed, frozen=True):
    condition: "Expression"
    then: "Expression"
    otherwise: "Expression | None"


class Match(Typed, frozen=True):
    value: "Expression"
    arms: tuple[Arm, ...]


class Then(Typed, frozen=True):
    first: "Expression"
    rest: "Expression"


class Let(Typed, frozen=True):
    pattern: Pattern
    value: "Expression"
    rest: "Expression"


class Guard(Typed, frozen=True):
    condition: "Expression"
    otherwise: "Expression"
    rest: "Expression"


class Defer(Typed, frozen=True):
    action: "Expression"
    rest: "Expression"
    is_for_errors: bool = False


class LocalFunctions(Typed, frozen=True):
    """One `fn`, or several that call each other, as `letrec`."""

    functions: "tuple[Function, ...]"
    rest: "Expression"


class Assign(Typed, frozen=True):
    target: "Expression"
    """A variable, a field or an element."""
    operator: OneOf["", "+", "-", "*"]
    value: "Expression"


class SetPayload(Typed, frozen=True):
    """If the target is that variant, assigns to one of its fields. If not, the value is not evaluated."""

    target: "Expression"
    variant: str
    index: int
    value: "Expression"


class LoopVariable(Node, frozen=True):
    binder: Bind
    start: "Expression"
    step: "Expression | None"


class For(Typed, frozen=True):
    """A `for` loop with variables or, with none, a `while`."""

    label: str
    variables: tuple[LoopVariable, ...]
    condition: "Expression"
    body: "Expression"
    nobreak: "Expression | None"


class Range(Typed, frozen=True):
    operator: RangeOperator
    start: "Expression"
    end: "Expression"


class ForIn(Typed, frozen=True):
    label: str
    position: Bind | None
    binder: Bind | Wildcard
    source: "Expression"
    variables: tuple[LoopVariable, ...]
    """The `sum = 0` of `for x in xs; sum = 0`."""
    body: "Expression"
    nobreak: "Expression | None"


class Comprehension(Typed, frozen=True):
    binder: Bind | Wildcard
    source: "Expression"
    condition: "Expression | None"
    item: "Expression"


class Loop(Typed, frozen=True):
    label: str
    value: "Expression"
    arms: tuple[Arm, ...]


class LabelledBlock(Typed, frozen=True):
    """`label~: { body }`, which a `break` may leave with a value."""

    label: str
    body: "Expression"


class Break(Typed, frozen=True):
    """A `break`. Like the other jumps, it has whatever type its place needs."""

    label: str
    value: "Expression | None"


class Continue(Typed, frozen=True):
    label: str
    values: "tuple[Expression, ...]"


class Return(Typed, frozen=True):
    value: "Expression"


class Raise(Typed, frozen=True):
    error: "Expression"


class Try(Typed, frozen=True):
    """A `try` with its `catch` or, with no handlers, a `try!`."""

    body: "Expression"
    handlers: tuple[Arm, ...]
    noraise: tuple[Arm, ...] = ()
    style: OneOf["try", "postfix", "result"] = "try"
    """`result` is a match on `try? body`, and needs `noraise` arms."""


class Lambda(Typed, frozen=True):
    parameters: tuple[Bind | Wildcard, ...]
    body: "Expression"
    is_arrow: bool = False
    is_partial: bool = False
    """It is written as `f(a, _)`, if its body is such a call."""


class Async(Typed, frozen=True):
    """A function body that may call `async` functions, and is run at once, to its end."""

    body: "Expression"
    meanwhile: "Expression | None" = None
    """What the program's scheduler does each time that the body is suspended, before it resumes the body."""


class Suspend(Typed, frozen=True):
    """Suspends `async` code, which is later resumed with this value."""

    value: "Expression"


class Omitted(Typed, frozen=True):
    """Stands for an optional argument that a call leaves out."""


class Apply(Typed, frozen=True):
    callee: "Expression"
    args: "tuple[Expression, ...]"


class Call(Typed, frozen=True):
    """A call of a top-level function. Its arguments are in the order of the parameters; the last ones may lack."""

    function: str
    args: "tuple[Expression, ...]"
    style: OneOf["plain", "pipe", "dot", "reordered"] = "plain"


class TraitCall(Typed, frozen=True):
    trait: str
    method: str
    args: "tuple[Expression, ...]"
    is_dotted: bool = False


class AsObject(Typed, frozen=True):
    value: "Expression"


Statement = Then | Let | Guard | Defer | LocalFunctions
Looping = For | ForIn | Loop
Labelled = Looping | LabelledBlock
Jump = Break | Continue | Return | Raise
Aggregate = Construction | Default | Project | Update | Collection | Interpolation | Comprehension | Range | AsObject
Branching = Logic | Is | If | Match | Try
Calling = Primitive | Apply | Call | TraitCall | Async | Suspend | Omitted
Writing = Assign | SetPayload
Expression = Literal | Variable | Lambda | Writing | Aggregate | Branching | Calling | Statement | Labelled | Jump


class Parameter(Node, frozen=True):
    binder: Bind
    passing: OneOf["positional", "labelled", "optional"] = "positional"
    default: Expression | None = None
    """An optional parameter without one is an Option inside the function."""

    @property
    def argument_type(self) -> Type:
        is_wrapped = self.passing == "optional" and self.default is None
        return self.binder.type.args[0] if is_wrapped else self.binder.type

    def is_forwarded(self, arg: Expression) -> bool:
        """Return whether the argument is an Option that says whether there is one, as in `label?=maybe`."""
        return self.passing == "optional" and arg.type == Type("Option", (self.argument_type,))


class Generic(Detail, frozen=True):
    variable: Type
    bound: str | None = None


class Function(Node, frozen=True):
    name: str
    parameters: tuple[Parameter, ...]
    result: Type
    body: Expression
    raises: Type | None = None
    generics: tuple[Generic, ...] = ()
    is_method: bool = False
    attribute: OneOf["", "#inline", "#inline(never)"] = ""
    is_async: bool = False
    is_aliased: bool = False
    """It is declared under another name, and used through an alias."""
    package: int = 0
    """0 is `main`, which imports 1, which imports 2 and re-exports it. All that it needs goes with it."""
    is_constructor: bool = False
    """It has the name of the type that it gives."""
    is_nocancel: bool = False
    is_autofilled: bool = False
    """It has two more parameters, which the compiler fills with the place of each call."""

    @property
    def type(self) -> Type:
        return function_of((binder.type for binder in self.binders), self.result, self.raises, is_async=self.is_async)

    def raises_with(self, args: tuple[Expression, ...]) -> Type | None:
        """Return what a call with these arguments may raise."""
        pairs = zip(self.binders, args, strict=False)
        return next((arg.type.raises for binder, arg in pairs if binder.type.raises == PASSED_ON), self.raises)

    @property
    def owner(self) -> Type | None:
        """The type whose method or constructor it is."""
        return self.result if self.is_constructor else self.binders[0].type if self.is_method else None

    @property
    def binders(self) -> tuple[Bind, ...]:
        return tuple(parameter.binder for parameter in self.parameters)

    @property
    def bounds(self) -> dict[Type, str | None]:
        return {generic.variable: generic.bound for generic in self.generics}


class Field(Node, frozen=True):
    type: Type
    label: str | None = None


class Variant(Node, frozen=True):
    name: str
    fields: tuple[Field, ...]
    is_extension: bool = False
    """It is added to an extensible enum by `+=`."""
    package: int = 0
    """The renderer works this out, for an extensible enum."""


class TypeDefinition(Node, frozen=True):
    """A struct, an enum or an error type.

    Its type's arguments are its variables. A struct whose fields have no labels is a tuple struct.
    """

    form: OneOf["struct", "enum", "extenum", "suberror"]
    type: Type
    variants: tuple[Variant, ...]
    derives: tuple[str, ...] = ()
    is_valtype: bool = False
    is_aliased: bool = False
    package: int = 0

    @property
    def is_tuple_struct(self) -> bool:
        return self.form == "struct" and not self.variants[0].fields[0].label


class Global(Node, frozen=True):
    name: str
    value: Expression
    is_constant: bool = False
    package: int = 0


class Method(Detail, frozen=True):
    name: str
    signature: Type
    """Its first parameter is Self. If it has another type variable, the method is generic."""


class Trait(Node, frozen=True):
    name: str
    methods: tuple[Method, ...]
    parent: str | None = None
    defaults: tuple[Function, ...] = ()
    package: int = 0


class Implementation(Node, frozen=True):
    """An `impl`. If its owner has a type variable, that must have the trait too."""

    trait: str
    owner: Type
    functions: tuple[Function, ...]
    is_extended: bool = False
    """An `extend` makes the trait's methods the owner's own."""


Named = TypeDefinition | Global | Function | Trait
Definition = Named | Implementation


class ProgramTree(Node, frozen=True):
    definitions: tuple[Definition, ...]
    main: Expression
