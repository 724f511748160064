#visibility(change_to="readonly", Spot, "soon")
struct S
