"""The provider's deliberate bugs. All are off unless SHELF_BUGS names them, separated by commas."""

import os

# A book's empty list of tags is stored as null, and so comes back as null.
EMPTY_LIST_IS_NULL = "empty-list-is-null"


def is_on(bug: str) -> bool:
    return bug in os.environ.get("SHELF_BUGS", "").split(",")
