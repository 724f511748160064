extern "wasm" fn f() -> Int = "(func (result i32) f32.const 1.00000005960464478 i32.reinterpret_f32)"

fn main {
  println(f())
}
