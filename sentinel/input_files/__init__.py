"""Reads users' files as people save them: text, tables of rows, and lists."""

from sentinel.input_files.files import decode, read_text
from sentinel.input_files.rows import Row, read_rows

__all__ = ["Row", "decode", "read_rows", "read_text"]
