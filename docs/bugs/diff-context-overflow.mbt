fn main {
  println(@diff.Diff(old=[1, 2], new=[1]).group(context=2147483647).length())
}
