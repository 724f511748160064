fn main {
  println((0).until(400).all(n => {
    let mut calls = 0
    @hashset.from_iter(n.until(n + 6)).retain(x => { calls += 1; x % 2 == 0 })
    calls == 6
  }))
}
