fn p() -> Unit {
  ignore({
    let y = Ref::{ val: 0 }
    letrec f = (n : Int) => if n == 0 { y } else { g(n, y) } and g = (n, _) => f(0)
    [f][0](0)
  }.val)
}

fn main {
  p()
}
