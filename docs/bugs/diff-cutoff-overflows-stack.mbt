fn main {
  let old = Array::makei(20000, i => i)
  println(@diff.Diff(old~, new=old.map(i => i ^ 1), cutoff=1).edits().length() > 0)
}
