type S = FuncRef[() -> Int]
fn main {
  S::None
}
