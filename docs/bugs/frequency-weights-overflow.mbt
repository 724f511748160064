fn main {
  let choices = [0, 1].map(n => (3000000000U, @quickcheck.pure(n)))
  println(@quickcheck.frequency(choices).samples(count=99).contains(1))
}
