///|
/// What a customer is about to buy.
struct Basket {
  prices : Array[Price]
}

///|
pub fn Basket::new() -> Basket {
  { prices: [] }
}

///|
pub fn Basket::add(self : Basket, price : Price) -> Unit {
  self.prices.push(price)
}

///|
pub fn Basket::count(self : Basket) -> Int {
  self.prices.length()
}

///|
/// Takes out what was added last.
pub fn Basket::undo(self : Basket) -> Price? {
  self.prices.pop()
}
