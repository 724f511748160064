extern "wasm" fn f() -> Int = "(func (result i32) local.get $x)"
fn main {
  println(f())
}
