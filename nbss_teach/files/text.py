"""Any table as lines of text: a file decoded, or a sheet written out with tabs."""

import re
from io import StringIO
from itertools import chain, islice
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from charset_normalizer import from_bytes
from openpyxl import load_workbook

from .loaded import Options, Unreadable

NO_VALUE = "#Formula with no stored value!"
QUOTED = re.compile(r'(?<![^,;|\t\n\ufeff])"(?:[^"]|"")*"(?![^,;|\t\n])')  # a whole cell


def open_table(path: Path, options: Options) -> IO[str]:
    """A text file in the encoding that is given or found, or a sheet."""
    is_book = path.suffix.lower() in (".xlsx", ".xlsm")
    with path.open("rb") as file:
        size = sum(part.file_size for part in ZipFile(file).infolist()) if is_book else 0
        if max(size, path.stat().st_size) > 250e6:
            raise Unreadable("the limit for a table is 250 MB, unpacked. Save it as .npy or TIFF.")
        if is_book:
            return _sheet(file, options)
        telling, quoted = list[bytes](), False
        while block := file.read(2**16):
            quoted |= b'"' in block
            if not (telling and block.isascii()):  # the start, and whatever is not ASCII
                telling.append(block)
    encoding = options.encoding or _encoding(b"".join(telling))
    with path.open(encoding=encoding) as text:
        if quoted and any(line.count('"') % 2 for line in text):  # a cell may hold a line break
            text.seek(0)
            return StringIO(QUOTED.sub(lambda cell: cell[0].replace("\n", " "), text.read()))
    return path.open(encoding=encoding)


def _encoding(telling: bytes) -> str:
    match = from_bytes(telling, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None or "\0" in str(match):
        problem = "it is binary (rosettasciio reads many kinds), or in a rare encoding."
        raise Unreadable(problem, encoding=["utf-16-le", "cp932"])
    return match.encoding


def _sheet(file: IO[bytes], options: Options) -> IO[str]:
    """The one sheet with numbers. Unlike pandas, openpyxl shows errors and bare formulas."""
    typed, stored = (load_workbook(file, read_only=True, data_only=on) for on in (False, True))
    tables, rows = [], []
    for sheet in stored.worksheets:
        sheet.reset_dimensions()  # some programs record them wrongly
        typed[sheet.title].reset_dimensions()
        start = chain.from_iterable(islice(sheet.values, 200))
        if options.part or sum(str(cell).lstrip("-")[:1].isdigit() for cell in start) >= 10:
            tables.append(sheet.title)
    name = options.choose(tables or stored.sheetnames)
    options.notes.append(f"Read the sheet {name!r}.")
    gap = "NaN" if stored[name]["A1"].value == "source 1" else ""  # `save` writes no blank lines
    for formulas, cells in zip(typed[name].values, stored[name].rows, strict=True):
        rows.append([" ".join(str(cell.value).split()) for cell in cells])
        for j, cell in enumerate(cells):
            if cell.data_type == "n":
                rows[-1][j] = rows[-1][j].replace(".", options.decimal or ".")
            if cell.value is None:
                rows[-1][j] = NO_VALUE if formulas[j] and cell.data_type == "n" else gap
    options.separator, width = "\t", max(map(len, rows), default=0)
    options.check_size(len(rows), width)
    return StringIO("".join("\t".join(row + [gap] * (width - len(row))) + "\n" for row in rows))
