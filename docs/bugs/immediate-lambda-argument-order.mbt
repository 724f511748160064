fn main {
  println((fn(_ : Int, _ : Int) -> Int { 0 })({
    println(0)
    0
  }, {
    println(1)
    0
  }))
}
