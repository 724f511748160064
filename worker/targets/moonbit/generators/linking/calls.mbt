// Calls of foreign functions. One to a line: name ¦ language ¦ an expression that gives `$v` ¦ declarations.
// `$T` is the type of `$v`, `$W` that type in wasm, and `$c` the same value in the foreign language.
// A body may only compute with its arguments, since every worker trusts these bodies.

foreign-constant ¦ js ¦ $n() ¦ extern "js" fn $n() -> $T = "() => $c"
foreign-constant ¦ wasm ¦ $n() ¦ extern "wasm" fn $n() -> $T = "(func (result $W) $W.const $c)"
foreign-argument ¦ js ¦ $n($v) ¦ extern "js" fn $n(x : $T) -> $T = "x => x"
foreign-argument ¦ js ¦ $n(0, $v) ¦ extern "js" fn $n(_ : Int, y : $T) -> $T =¶  #|function (x, y) {¶  #|  return y // the second¶  #|}
foreign-argument ¦ wasm ¦ $n($v) ¦ extern "wasm" fn $n(x : $T) -> $T = "(func (param $W) (result $W) local.get 0)"
foreign-argument ¦ wasm ¦ $n(0, $v) ¦ extern "wasm" fn $n(_ : Int, y : $T) -> $T =¶  #|(func (param i32) (param $W) (result $W) ;; the second¶  #|  (block (result $W) (br 1 (local.get 1))))
foreign-label ¦ js ¦ $n(x=0) ¦ extern "js" fn $n(x~ : Int, y? : $T = $v) -> $T = "(x, y) => y"
foreign-label ¦ js ¦ $n(y=$v, x=0) ¦ extern "js" fn $n(x? : Int = 1, y~ : $T) -> $T = "(x, y) => y"
foreign-label ¦ wasm ¦ $n(x=0) ¦ extern "wasm" fn $n(x~ : Int, y? : $T = $v) -> $T = "(func (param i32) (param $W) (result $W) local.get 1)"
foreign-as-value ¦ js ¦ [$n][0]($v) ¦ extern "js" fn $n(x : $T) -> $T = "x => x"
foreign-as-value ¦ wasm ¦ [$v].map($n)[0] ¦ extern "wasm" fn $n(x : $T) -> $T = "(func (param $W) (result $W) local.get 0)"
foreign-as-value ¦ js ¦ ([y => $n(y)] : Array[FuncRef[($T) -> $T]])[0]($v) ¦ extern "js" fn $n(x : $T) -> $T = "x => x"
foreign-as-value ¦ wasm ¦ ([y => $n(y)] : Array[FuncRef[($T) -> $T]])[0]($v) ¦ extern "wasm" fn $n(x : $T) -> $T = "(func (param $W) (result $W) local.get 0)"
foreign-unit ¦ js ¦ if [$n($v)] == [()] && Some($n($v)) is Some(_) { $v } else { panic() } ¦ extern "js" fn $n(x : $T) -> Unit = "x => {}"
foreign-unit ¦ wasm ¦ { [$v].each($n); if [$n($v)] == [()] { $v } else { panic() } } ¦ extern "wasm" fn $n(x : $T) -> Unit = "(func (param $W))"
foreign-unit ¦ wasm ¦ { ([y => $n(y)] : Array[FuncRef[($T) -> Unit]])[0]($v); $v } ¦ extern "wasm" fn $n(x : $T) -> Unit = "(func (param $W))"
foreign-global ¦ js ¦ $nb ¦ extern "js" fn $n(x : $T) -> $T = "x => x"¶let $nb : $T = $n($v)
foreign-global ¦ wasm ¦ $nb ¦ extern "wasm" fn $n(x : $T) -> $T = "(func (param $W) (result $W) local.get 0)"¶let $nb : $T = $n($v)
callback ¦ js ¦ { let y = [$v]; $n(_ => y[0], $v) } ¦ extern "js" fn $n(f : ($T) -> $T, x : $T) -> $T = "(f, x) => f(x)"
callback ¦ js ¦ $n(y => y, $v) ¦ extern "js" fn $n(f : FuncRef[($T) -> $T], x : $T) -> $T = "(f, x) => f(x)"
callback ¦ js ¦ { let mut y = None; $n(z => y = Some(z), $v); y.unwrap() } ¦ extern "js" fn $n(f : ($T) -> Unit, x : $T) -> Unit = "(f, x) => f(x)"
callback ¦ js ¦ $n($n($nb, $v) |> (y => _ => y), $v) ¦ extern "js" fn $n(f : ($T) -> $T, x : $T) -> $T = "(f, x) => f(x)"¶extern "js" fn $nb(x : $T) -> $T = "x => x"
callback ¦ js ¦ $n(y => y)($v) ¦ extern "js" fn $n(f : FuncRef[($T) -> $T]) -> FuncRef[($T) -> $T] = "x => x"
callback ¦ wasm ¦ if $n(y => y) { panic() } else { $v } ¦ extern "wasm" fn $n(f : FuncRef[($T) -> $T]) -> Bool = "(func (param funcref) (result i32) local.get 0 ref.is_null)"
callback ¦ wasm ¦ $n(y => y)($v) ¦ extern "wasm" fn $n(f : FuncRef[($T) -> $T]) -> FuncRef[($T) -> $T] = "(func (param funcref) (result funcref) local.get 0)"
foreign-array ¦ js ¦ $n([$v]) ¦ extern "js" fn $n(x : Array[$T]) -> $T = "x => x[0]"
foreign-array ¦ js ¦ { let y = []; $n(y, $v); y[0] } ¦ extern "js" fn $n(x : Array[$T], y : $T) -> Unit = "(x, y) => { x.push(y) }"
foreign-array ¦ js ¦ $n($v)[0] ¦ extern "js" fn $n(x : $T) -> FixedArray[$T] = "x => [x]"
