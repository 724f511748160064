fn main {
  println("" + ({
    println(0)
    "${1+1}"
  }))
}
