fn main { for _ in 0UL>=..0UL { () } }
