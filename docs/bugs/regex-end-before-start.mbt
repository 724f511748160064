fn main {
  println("" =~ re"$^")
}
