fn main {
  if "a" =~ (re".|$a" as x) {
    println(x)
  }
}
