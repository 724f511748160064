enum S { A(aé~ : Bool); B }
fn main { println(B is A(aé=_)) }
