"""The exceptions that a user is meant to read."""


class FarmError(Exception):
    """Something that the user can put right. It is shown without a traceback, and the exit status is 1."""

    def __init__(self, cause: str, cure: str) -> None:
        super().__init__(cause, cure)
        self.cause = cause
        self.cure = cure

    def __str__(self) -> str:
        return f"{self.cause}\n  {self.cure}"


class Unfit(FarmError):
    """This worker cannot take the campaign's orders, though another may."""
