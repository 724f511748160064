trait T {}
impl T for FuncRef[() -> Unit]

fn main {
  let f : FuncRef[() -> Unit] = () => ()
  ignore([f as &T])
}
