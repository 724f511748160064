"""Open evidence for reading, without waiting on a pipe or a device that stands in a file's place."""

import errno
import os
import stat
from pathlib import Path
from typing import BinaryIO


def open_regular(path: Path | str) -> BinaryIO:
    if not stat.S_ISREG(os.stat(path).st_mode):  # noqa: PTH116 (a Path for each of a million files is slow)
        raise OSError(errno.EINVAL, "Not a regular file")
    return open(path, "rb")  # noqa: PTH123
