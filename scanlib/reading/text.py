"""A text file's lines, whichever program saved it."""

import codecs
import re
import unicodedata
import zipfile
import zlib
from pathlib import Path

from scanlib.errors import ScanlibError

MAX_BYTES = 200_000_000
MAX_LINE = 100_000  # characters

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, which it starts with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_PACKED = (b"PK\x03\x04", b"\x1f\x8b", b"\xfd7zXZ", b"PAR1", b"\xd0\xcf\x11\xe0")
# Zero-width characters, the end-of-file mark of DOS, and a terminal's colour codes.
_INVISIBLE = re.compile("[\ufeff\u200b\u2060\u00ad\x1a]|\x1b\\[[0-9;]*m")


def problem(path: Path, line: int, cause: str) -> ScanlibError:
    return ScanlibError(f"{path}, line {line}: {cause}")


def read_lines(path: Path, unzip: bool = False) -> list[str]:
    """All lines, blank ones included. A final newline does not start another.

    With `unzip`, a zip archive stands for its largest file.
    """
    try:
        content = _largest_member(path) if unzip and zipfile.is_zipfile(path) else _content(path)
    except OSError as error:
        raise ScanlibError(f"Cannot read {path}: {error.strerror or error}.") from error
    if content is None or len(content) > MAX_BYTES:
        raise ScanlibError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    if content.startswith(_PACKED):
        raise ScanlibError(f"{path} is an archive or a spreadsheet. Unpack it, or save it as CSV.")

    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", _decode(path, content)))
    lines = re.sub("\r+\n|\r", "\n", text).split("\n")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE:
            raise problem(path, number, f"longer than the limit of {MAX_LINE:,} characters.")
        if "\0" in line:
            raise problem(path, number, "it has a NUL character, so this is not a text file.")
    return lines if lines[-1] else lines[:-1]


def _content(path: Path) -> bytes | None:
    """None if the file is too large to read. A pipe has no size, so the read is limited too."""
    with path.open("rb") as file:
        if path.is_file():
            return None if path.stat().st_size > MAX_BYTES else file.read()
        return file.read(MAX_BYTES + 1)


def _largest_member(path: Path) -> bytes | None:
    try:
        with zipfile.ZipFile(path) as archive:
            member = max(archive.infolist(), key=lambda each: each.file_size)
            return None if member.file_size > MAX_BYTES else archive.read(member)
    except (EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise ScanlibError(f"{path} is an empty, damaged or locked archive ({error}).") from error


def _decode(path: Path, content: bytes) -> str:
    encoding = next((name for mark, name in _MARKS.items() if content.startswith(mark)), "utf-8")
    if encoding == "utf-8" and content[:2].count(0) == 1:  # UTF-16 without its mark
        encoding = "utf-16-be" if content[0] == 0 else "utf-16-le"
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        cause = f"not valid {encoding.upper()}. Save the file as UTF-8 (in Excel, 'CSV UTF-8')."
        raise problem(path, line, cause) from error


def unquoted(cell: str) -> str:
    """Without the quotation marks that a spreadsheet puts around a whole cell."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', cell := cell.strip())
    return quoted[1].replace('""', '"') if quoted else cell
