fn main {
  let _ : Json = -0b1
}
