fn main {
  println(@math.probable_prime(7, @random.Rand::chacha8()).bit_length())
}
