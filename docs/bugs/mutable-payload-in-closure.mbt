enum S { A; B(mut n~ : Int) }
fn main {
  let mut s = A
  if s is (B(n~) as c) {
    let f = () => c.n += n
    f()
    f()
    s = c
  }
}
