"""Wording for a write that failed."""

import errno


def cause(error: OSError) -> str:
    """Why the system refused, and the remedy that goes with that reason."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"{error.strerror}. Free some room."
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        # Windows gives the same error for a file that another program has open.
        return f"{error.strerror}. Check that the folder is not read-only, and that no other program has the file open."
    return f"{error.strerror}. Check the path."
