"""The directory that takes the place of an API."""

import json
import re
import uuid
from pathlib import Path

from shelf import bugs

ID_PATTERN = re.compile(r"book-[0-9a-f]{12}")


class Store:
    """Keeps each book in a JSON file that is named after its id."""

    def __init__(self, directory: str):
        self.directory = Path(directory)

    def add(self, book: dict) -> dict:
        """Gives the book a new id, and returns it as it was stored."""
        return self.put({**book, "id": f"book-{uuid.uuid4().hex[:12]}"})

    def put(self, book: dict) -> dict:
        """Stores the book under its id, and returns it as it was stored."""
        if bugs.is_on(bugs.EMPTY_LIST_IS_NULL):
            book = {**book, "tags": book["tags"] or None}
        self.directory.mkdir(parents=True, exist_ok=True)
        self._file(book["id"]).write_text(json.dumps(book))
        return book

    def get(self, book_id: str) -> dict | None:
        """Returns None if there is no such book."""
        if not ID_PATTERN.fullmatch(book_id):
            return None
        try:
            return json.loads(self._file(book_id).read_text())
        except FileNotFoundError:
            return None

    def remove(self, book_id: str) -> None:
        self._file(book_id).unlink(missing_ok=True)

    def _file(self, book_id: str) -> Path:
        return self.directory / f"{book_id}.json"
