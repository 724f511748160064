extern "wasm" fn f(g : FuncRef[() -> Unit]) -> FuncRef[() -> Unit] = "(func (param funcref) (result funcref) local.get 0)"

fn main {
  f(() => ())()
}
