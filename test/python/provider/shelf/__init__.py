"""A provider that keeps books as files in a directory."""
