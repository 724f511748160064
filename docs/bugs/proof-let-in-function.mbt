fn main {
  proof_let a = 0
}
