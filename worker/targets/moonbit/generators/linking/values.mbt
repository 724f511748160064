// Values that foreign code makes of the number `$e`, for a chain to pass on.
// One to a line: name ¦ language ¦ type ¦ value ¦ the number in `$e` ¦ declarations.
// A body may only compute with its arguments, since every worker trusts these bodies.

external-type ¦ js ¦ $N ¦ $n($e) ¦ $nb($e) ¦ #external¶type $N¶extern "js" fn $n(x : Int) -> $N = "x => ({ x })"¶extern "js" fn $nb(x : $N) -> Int = "x => x.x"
external-type ¦ js ¦ $N ¦ $n($e) ¦ $nb($e) ¦ #external¶type $N¶extern "js" fn $n(x : Int) -> $N = "x => -x"¶extern "js" fn $nb(x : $N) -> Int = "x => -x"
external-type ¦ js ¦ $N ¦ $n($e) ¦ $nb($e) ¦ #external¶type $N¶extern "js" fn $n(x : Int) -> $N = "x => x == 1 ? null : x"¶extern "js" fn $nb(x : $N) -> Int = "x => x === null ? 1 : 2"
external-type ¦ js ¦ $N ¦ $n($e) ¦ $nb($e) ¦ #external¶type $N¶extern "js" fn $n(x : Int) -> $N = "x => x == 1 ? undefined : x"¶extern "js" fn $nb(x : $N) -> Int = "x => x === undefined ? 1 : 2"
external-type ¦ wasm ¦ $N ¦ $n($e) ¦ $nb($e) ¦ #external¶type $N¶extern "wasm" fn $n(x : Int) -> $N = "(func (param i32) (result externref) local.get 0 ref.i31 extern.convert_any)"¶extern "wasm" fn $nb(x : $N) -> Int = "(func (param externref) (result i32) (i31.get_s (ref.cast (ref i31) (any.convert_extern (local.get 0)))))"
external-type ¦ wasm ¦ $N ¦ { ignore($e); $n() } ¦ $nb($e) ¦ #external¶type $N¶extern "wasm" fn $n() -> $N = "(func (result externref) ref.null extern)"¶extern "wasm" fn $nb(x : $N) -> Int = "(func (param externref) (result i32) local.get 0 ref.is_null)"
function-reference ¦ js ¦ FuncRef[() -> Int] ¦ $n($e) ¦ $e() ¦ extern "js" fn $n(x : Int) -> FuncRef[() -> Int] = "x => () => x"
function-reference ¦ - ¦ FuncRef[() -> Int] ¦ if $e == 1 { () => 1 } else { () => 2 } ¦ $e()
function-reference ¦ - ¦ FuncRef[(Ref[Int]) -> Unit] ¦ if $e == 1 { r => r.val = 1 } else { _ => () } ¦ { let r = Ref::{ val: 2 }; $e(r); r.val }
foreign-enum ¦ js ¦ $N ¦ $n($e) ¦ match $e { $Na => 1; $Nb => 2 } ¦ pub(all) enum $N { $Na = 1; $Nb }¶extern "js" fn $n(x : Int) -> $N = "x => x"
foreign-enum ¦ wasm ¦ $N ¦ $n($e) ¦ match $e { $Na => 1; $Nb => 2 } ¦ pub(all) enum $N { $Na = 1; $Nb }¶extern "wasm" fn $n(x : Int) -> $N = "(func (param i32) (result i32) local.get 0)"
foreign-array ¦ js ¦ Bytes ¦ $n($e) ¦ $e[0].to_int() ¦ extern "js" fn $n(x : Int) -> Bytes = "x => Uint8Array.of(x)"
