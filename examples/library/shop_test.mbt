///|
test "a price is read and written" {
  inspect(@shop.Price::parse("12.50").unwrap(), content="12.50")
  inspect(@shop.Price::of_cents(-105), content="-1.05")
}

///|
test "a label is padded" {
  inspect(@shop.label("tea"), content="tea.................")
}
