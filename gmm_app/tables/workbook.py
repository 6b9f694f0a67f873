"""Excel workbooks: from a sheet to cells."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from xml.etree import ElementTree

import pyarrow as pa
import python_calamine as calamine

from gmm_app.tables import options
from gmm_app.tables.grid import BLOCK_TYPE, Grid, gather
from gmm_app.tables.table import folded, some
from gmm_app.text import Refusal

XLSX, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
BLOCK_CELLS = 100_000
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]+)(\d+)["'][^>]*(?<!/)>""")
SHARED_TEXT = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d+)""")


def is_workbook(data: bytes) -> bool:
    return data.startswith((XLSX, XLS))


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except calamine.PasswordError:
        raise Refusal("tables.refuse.password") from None
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        EOFError,
        LookupError,
        OSError,
        RuntimeError,
        ValueError,
    ):
        raise Refusal("tables.refuse.not_workbook") from None


class Workbook:
    def __init__(self, data: bytes) -> None:
        with _refusing_damage():
            self._zip = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(XLSX) else None
            self._parts = _sheet_parts(self._zip) if self._zip else {}
            self._book = calamine.load_workbook(io.BytesIO(data))
        sheets = [
            s for s in self._book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        self.sheets = tuple(s.name for s in sheets)
        self.visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]

    def sheet(self, wanted: str) -> str:
        """The name of the sheet with that name or number."""
        numbered = {str(i): name for i, name in enumerate(self.sheets, 1)}
        known = numbered | {folded(name): name for name in self.sheets}
        if wanted not in self.sheets and folded(wanted) not in known:
            raise Refusal("tables.refuse.no_sheet", name=wanted, names=some(self.sheets, 20))
        return wanted if wanted in self.sheets else known[folded(wanted)]

    def grid(self, name: str, decimal: str) -> Grid:
        with _refusing_damage():
            if self._zip:
                _check_extent(self._zip, self._parts[name])
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.start is None:
                raise Refusal("tables.refuse.empty")
            rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
            typed: set[int] = set()

            def blocks() -> Iterator[pa.ListArray]:
                while block := list(islice(rows, 1 + BLOCK_CELLS // sheet.width)):
                    for row in block[:: 1 + len(block) // 1000]:
                        typed.update(j for j, v in enumerate(row) if type(v) is float and v % 1)
                    yield pa.array([[_text(v, decimal) for v in row] for row in block], BLOCK_TYPE)

            grid = gather(blocks())
            return replace(grid, typed=frozenset(typed))


def _text(value: object, decimal: str) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, calamine.CellError):
        return value.value
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def _check_unpacked(size: int) -> None:
    if size > options.MAX_UNPACKED:
        raise Refusal(
            "tables.refuse.too_large_unpacked", limit=options.MAX_UNPACKED // options.MEGABYTE
        )


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where in the archive each sheet is."""
    _check_unpacked(sum(part.file_size for part in archive.infolist()))
    if archive.testzip():  # a part that is longer than it claims fails this too
        raise zipfile.BadZipFile
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    return {
        sheet.attrib["name"]: "xl/" + targets[link].lstrip("/").removeprefix("xl/")
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, link in sheet.attrib.items()
        if key.endswith("}id")
    }


def _check_extent(archive: zipfile.ZipFile, part: str) -> None:
    """Refuse a sheet that is small in the file but would take all the memory once loaded.

    It loads as a full rectangle out to its farthest cell, with a copy of a text for each use.
    """
    shared = b"".join(archive.read(n) for n in archive.namelist() if "sharedstrings" in n.lower())
    sizes = [len(text) for text in re.split(rb"<(?:\w+:)?si[\s/>]", shared)[1:]]
    width = height = size = 0
    with archive.open(part) as stream:
        tail = b""
        while block := stream.read(options.MEGABYTE):
            found = FILLED_CELL.findall(tail + block)
            tail = block[-200:]
            size += sum(sizes[int(i)] for i in SHARED_TEXT.findall(block))
            _check_unpacked(size)
            width = max([width, *map(_column_number, {letters for letters, _ in found})])
            height = max([height, *(int(row) for _, row in found)])
            if width > options.MAX_COLUMNS:
                raise Refusal("tables.refuse.too_wide", found=width, limit=options.MAX_COLUMNS)
            if width * height > options.MAX_SHEET_CELLS:
                raise Refusal("tables.refuse.too_many_cells", limit=options.MAX_SHEET_CELLS)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters.upper())))
