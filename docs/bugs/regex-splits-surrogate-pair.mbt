fn main {
  println("😀" =~ re"..")
}
