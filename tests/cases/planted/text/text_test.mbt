///|
test "text" {
  inspect(@text.word_count("one  two"), content="2")
  inspect(@text.shout("hello"), content="HELLO")
  inspect(@text.hex(b"\x01\xff"), content="01ff")
  assert_true(@text.Header::new("Host") == @text.Header::new("host"))
}
