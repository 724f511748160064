fn probe() -> Unit {
  letrec f = (n : Int) => if n > 0 { g() } and g = () => f(0)
  [f][0](1)
}

// The rest runs the probe, and watches its memory.
#cfg(target="wasm")
extern "wasm" fn pages() -> Int = "(func (result i32) memory.size)"
#cfg(not(target="wasm"))
fn pages() -> Int { 0 }
fn main {
  for _ in 0..<10 { probe() }
  let before = pages()
  for _ in 0..<9000 { probe() }
  if pages() > 2 * before { println("memory fault: leak") }
}
