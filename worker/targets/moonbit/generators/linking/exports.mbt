// Public functions that a package can export. One to a line: name ¦ language ¦ declarations, in which `$n` is exported.

export ¦ - ¦ pub fn $n() -> Unit { () }
export ¦ - ¦ pub fn $n(x : Int64, y : Float) -> Double { x.to_double() + y.to_double() }
export ¦ - ¦ pub fn $n(x? : Int = 1, y? : String) -> Int { x + y.unwrap().length() }
export ¦ - ¦ pub fn $n(x : Int) -> Unit raise { if x > 0 { fail("") } }
export ¦ - ¦ pub async fn $n(x : Int) -> Int { x }
export ¦ - ¦ #inline¶pub fn $n(x : Bool) -> Bool { x }
export ¦ - ¦ pub fn $n(x : StringView, y : Unit) -> (StringView, Unit) { (x, y) }
export ¦ - ¦ pub fn $n(x : FuncRef[() -> Unit]) -> () -> Unit { () => x() }
export ¦ - ¦ #valtype¶pub struct V { a : Int; b : String }¶pub fn $n(x : V) -> V { x }
export ¦ - ¦ #external¶pub type X¶pub fn $n(x : X) -> X? { Some(x) }
export ¦ js ¦ pub extern "js" fn $n(x : Int) -> Int = "x => x"
export ¦ wasm ¦ pub extern "wasm" fn $n(x : Int) -> Int = "(func (param i32) (result i32) local.get 0)"
