fn main {
  let all = @immut/hashmap.from_array(Array::makei(70, i => (i, i)))
  println(all.filter((k, _) => k == 1) == @immut/hashmap.from_array([(1, 1)]))
}
