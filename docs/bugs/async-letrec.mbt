struct S {
  a : UInt
}

async fn h(n : UInt) -> UInt {
  n
}

fn main {
  let _ = _ => {
    let mut x = h(0)
    if None is Some(y) {
      x += y
    }
    {
      let n = x
      ({ a: {
        letrec f = () => h(n) and g = () => f()
        g()
      } }, 0)
    }.0.a
  }
}
