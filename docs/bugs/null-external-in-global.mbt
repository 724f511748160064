#external
type X
extern "wasm" fn f() -> X = "(func (result externref) ref.null extern)"
let g : X = f()

fn main {
  let a = [g]
  a.push(g)
  println(a.length() - 1)
}
