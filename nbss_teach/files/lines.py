"""How a table writes its lines: the separator, the decimal mark, and the columns of numbers."""

import csv
import re
from statistics import median_high

import numpy as np

from .loaded import Options, Unreadable

MISSING = re.compile(r"|-+|[–—?.]|#?n/?a|[-+]?nan|n\.[ad]\.|nd|null|none|missing", re.I)
NUMBER = {  # for each decimal mark; the other mark, or a space, may group thousands
    mark: re.compile(
        rf"[-+−]?((([1-9]\d?\d?([{group} '’\xa0\u202f]\d\d\d)+|\d+)([{mark}]\d*)?|[{mark}]\d+)"
        r"([eEdD][-+]?\d+)?|(?i:inf(inity)?)) ?%?"
    )
    for mark, group in (".,", ",.")
}
PLAIN = str.maketrans("dD,−", "ee.-", " '’\xa0\u202f%")
WORD = re.compile(r'"[^"]*"|(?:^[#%/!]+ +)?\S+')  # a comment's mark goes with its first word
NAME = re.compile(r"(?!(?i:nan?|inf) )[^\W\d]\S*(?: (?!-?\d*[.,]\d)\S+)*|" + WORD.pattern)


def split(lines: list[str], separator: str) -> list[list[str]]:
    """The cells of each line. Between columns that are aligned, a name may hold single spaces."""
    lines = [line.strip("\ufeff\x1a") for line in lines]
    if separator == " ":
        words = [(NAME if "  " in line else WORD).findall(line) for line in lines]
        return [[word.strip('"') for word in row] for row in words]
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in rows]


def number(cell: str, decimal: str) -> float | None:
    """The value of a cell: NaN if it is missing, and None if it is text."""
    cell = cell.partition(" # ")[0].strip()
    if not NUMBER[decimal].fullmatch(cell):
        return np.nan if MISSING.fullmatch(cell) else None
    digits = cell.replace("," if decimal == "." else ".", "").translate(PLAIN)
    return float(digits) / (100 if cell.endswith("%") else 1)


def _share_of_numbers(line: str, separator: str) -> float:
    cells = [cell for cell in split([line[:500]], separator)[0] if cell]
    words = [cell for cell in cells if number(cell, ".") is None and number(cell, ",") is None]
    return 1 - len(words) / len(cells) if len(cells) > 1 else 0


def _weight(line: str) -> float:
    """How much a line says about the table: its digits, which count for little among letters."""
    digits, letters = sum(map(str.isdigit, line[:500])), sum(map(str.isalpha, line[:500]))
    return digits * (digits / (digits + letters + 1)) ** 4


class Form:
    """What a file's typical lines have in common. These are 40, spread evenly by weight."""

    def __init__(self, head: list[str], options: Options) -> None:
        total = np.cumsum([_weight(line) for line in head])
        typical = np.searchsorted(total, total[-1] * np.linspace(0.01, 0.99, 40)).tolist()
        lines = [head[i] for i in typical]
        marks = "\t;| " if options.decimal == "," and '"' not in "".join(lines) else "\t;| ,"
        shares = [np.median([_share_of_numbers(line, mark) for line in lines]) for mark in marks]
        self.separator = options.separator or marks[np.argmax(shares)]
        rows = {i: split([head[i]], self.separator)[0] for i in dict.fromkeys(typical)}
        self.width = median_high(len(rows[i]) for i in typical)
        rows = {i: row for i, row in rows.items() if len(row) == self.width}
        self.middle = median_high(rows)  # a line that is most likely plain
        self.sample = np.array(list(rows.values()), object)
        self.decimal = options.decimal or self._decimal_mark()

        words = np.array([[number(c, self.decimal) is None for c in row] for row in self.sample])
        numbers = (~words & ~np.isin(self.sample, ["", "-"])).sum(axis=0)
        self.is_text = words.mean(axis=0) > 0.5
        if self.width > len(head) and words[1:, 0].any():  # rows named 5, 10 and "blank"
            self.is_text[0] = True
        self.numeric = np.flatnonzero(
            (numbers > 0) & (numbers >= words.sum(axis=0)) & ~self.is_text
        )
        if not len(self.numeric):
            raise Unreadable("it shows no table of numbers.", separator=[";"], decimal=[","])

    def _decimal_mark(self) -> str:
        """The mark with which more cells are numbers."""
        points, commas = (list(filter(NUMBER[mark].fullmatch, self.sample.flat)) for mark in ".,")
        doubtful = [c for c in points if "," in c or ("." in c and self.separator == ";")]
        if doubtful and points == commas:
            raise Unreadable(f"{doubtful[0]!r} can be read in two ways.", decimal=[",", "."])
        return "," if len(commas) > len(points) else "."

    def fault(self, row: list[str]) -> str:
        """Why a line is no line of numbers; or else an empty string."""
        for j in self.numeric:
            if j >= len(row):
                return "too few cells, as if truncated"
            if number(row[j], self.decimal) is None:
                return f"{row[j][:40]!r} among the numbers"
        too_long = len(row) > self.width and any(row[self.numeric[-1] + 1 :])
        return "more cells than most" if too_long else ""

    def is_remark(self, row: list[str]) -> bool:
        """Whether a line begins with a word and has few numbers, as titles and settings do."""
        count = sum(bool(NUMBER[self.decimal].fullmatch(cell)) for cell in row[:999])
        return number(row[0], self.decimal) is None and count < min(6, len(self.numeric) / 2)
