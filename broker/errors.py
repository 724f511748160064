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


def stop_if_spoiled(trouble: str | None) -> None:
    """A search that can run nothing would look finished, and its unreduced program would pass for a new bug."""
    if trouble:
        raise FarmError(f"the machine spoiled a reduction: {trouble}", "check that machine's memory and disks")


class NothingLeftToTest(FarmError):
    """A campaign has had to leave out all of the code that it tests, so to resume it would not help."""
