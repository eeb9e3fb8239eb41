"""A table's block of numbers, from its first line of numbers to its last, and the labels."""

import re
import warnings
from contextlib import suppress
from dataclasses import replace
from itertools import compress, islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from ..arrays import Array, Indices
from .axes import could_be_sample, is_ordered, names_an_axis
from .lines import Form, number, split
from .loaded import Loaded, Options, Unreadable, take
from .spectra import spectra
from .text import NO_VALUE, open_table

COMMENT = re.compile(r"(?!#N/A)(#|%|//|!)")
ERROR = re.compile(rf"#[A-Z/0]+[!?]|{NO_VALUE}")  # such as #REF!
SPOILT = re.compile(r"[-+<>]?[\d.,]+ ?[a-zµμ°]*", re.I)  # such as 12 mV


def read(path: Path, options: Options) -> Loaded:
    """A text table with any of the usual separators, or one sheet of a workbook."""
    with open_table(path, options) as file:
        head = ["\n" for _ in islice(file, options.skip)]
        head += [*file.readlines(2**16), *islice(file, 3), "\n"]
        form = Form(head, options)
        values, labels, is_data, others = _read_lines(file, form, options.skip)
    rows = _block(values, is_data, others, form, options)
    above = [row for row in split(head[: rows[0]], form.separator) if any(row)]
    values, header = take(values, rows), _header(above, form)
    columns = _columns(values, header, form, options)
    values, top = take(values.T, columns).T, [header[j] for j in columns]
    left = [labels[i] for i in rows] if labels else []
    whole = np.array_equal(values[:99], values[:99].round())
    if whole and form.separator == "," and not (options.separator or options.decimal):
        halved = above and 1 < len(above[-1]) == (form.width + 1) // 2
        if halved or (form.width == 2 and not any(top) and not is_ordered(values[:, 0])):
            problem = "its commas may be decimal marks or separators."
            raise Unreadable(problem, decimal=[","], separator=[","])
    if path.stem in ("sources", "mixing") and "source 1" in top[:2] + left[:2]:  # by `save`
        options.layout = options.layout or ("columns" if "source 1" in top else "rows")
        options.axis = options.axis or ("none" if "source 1" in top[:1] + left[:1] else 1)
    loaded = spectra(values, top if any(top) else [], left, options)
    return replace(loaded, separator=form.separator, decimal=form.decimal)


def _read_csv(file: IO[str], form: Form, **settings: Any) -> pd.DataFrame:
    """The lines from a plain one to the end; or none, if pandas cannot split them."""
    file.seek(0)
    list(islice(file, form.middle))
    settings |= {"sep": form.separator.replace(" ", r"\s+"), "decimal": form.decimal}
    settings |= {"na_values": ["", "NaN", "nan", "NA"], "keep_default_na": False}
    with suppress(pd.errors.ParserError), warnings.catch_warnings(action="ignore"):
        return pd.read_csv(file, header=None, skip_blank_lines=False, **settings)
    return pd.DataFrame()


def _parse(file: IO[str], form: Form) -> pd.DataFrame:
    """One row for each of those lines. It is NaN if pandas may have misread the line."""
    frame = _read_csv(file, form)
    if frame.select_dtypes("number").shape[1] == frame.shape[1] == form.width:
        return frame
    file.seek(0)
    lines = islice(file, form.middle, None)
    if frame.empty:  # a footer, or a faulty line, has too many cells
        mark = None if form.separator == " " else form.separator
        too_long = np.array([len(line.split(mark)) > form.width for line in lines])
        frame, count = _read_csv(file, form, usecols=range(form.width)), len(too_long)
        frame = frame[~too_long[: len(frame)]].reindex(frame.index)
    else:
        count = sum(1 for _ in lines)
    in_step = frame.shape == (count, form.width)  # text in quotes may span lines
    return frame if in_step else pd.DataFrame(np.full((count, form.width), np.nan))


def _read_lines(file: IO[str], form: Form, skip: int) -> tuple[Array, list[str], Array, dict]:
    """The numbers and the label on each line, whether it is data, and the cells of the others.

    pandas reads the plain lines. Python looks again at those with text, or a gap at the end.
    """
    start, frame = form.middle, _parse(file, form)
    values = np.empty((start + len(frame), form.width), order="F")
    odd = np.arange(len(values)) < start
    for j in np.flatnonzero(~form.is_text):
        column = frame[j]
        if column.dtype.kind not in "iuf":
            column = column.map(lambda c: c if type(c) is float else number(str(c), form.decimal))
            odd[start:] |= column.isna().to_numpy()
        values[start:, j] = column.to_numpy(float, na_value=np.nan)
    odd |= np.isnan(values[:, form.numeric[-1]])
    at, labels = form.is_text.argmax(), []
    if form.is_text[: form.numeric[0]].any():
        labels = [""] * start + [str(label).strip() for label in frame[at]]
        odd[start:] |= frame[at].isna().to_numpy()  # "NA" may be a name

    is_data, others = ~odd, {}
    file.seek(0)
    for i, line in compress(enumerate(file), np.trim_zeros(odd, "b")):
        row = split([line], form.separator)[0] if i >= skip else []
        cells = (row + [""] * form.width)[: form.width]
        values[i] = [number(cell, form.decimal) for cell in cells]
        errors = list(filter(ERROR.fullmatch, compress(row, ~form.is_text)))
        if errors and (np.isfinite(values[i]).any() or 2 * len(errors) >= len(row)):  # no names
            raise Unreadable(f"line {i + 1} has {errors[0]!r}. Correct that cell.")
        if labels:
            labels[i] = cells[at]
        if "".join(row).strip("-"):  # not blank
            is_data[i] = not (form.fault(row) or form.is_remark(row))
            if not is_data[i]:
                others[i] = row
    return values, labels, is_data, others


def _block(values: Array, is_data: Array, others: dict, form: Form, options: Options) -> Indices:
    """The lines of data. A faulty line among them is refused, and so is a neighbour like them."""
    rows = np.flatnonzero(is_data)
    if len(rows) * len(form.numeric) < 2:
        raise Unreadable("it shows no table of numbers.", separator=[";"], decimal=[","])
    options.notes.append(f"The numbers are on lines {rows[0] + 1} to {rows[-1] + 1}.")
    above, below = list[int](), list[int]()
    for i, row in others.items():
        if i > rows[0] and len(below) < 5:
            options.notes.append(f"Left out line {i + 1}, which begins {row[0][:40]!r}.")
        if i < rows[0]:
            above = [] if options.header or COMMENT.match(row[0]) else [i]
        elif COMMENT.match(row[0]):
            continue
        elif i > rows[-1]:
            below.append(i)
        elif i < rows[1] and np.isnan(values[i]).all() and np.isnan(values[rows[0], 0]):
            continue  # units, below a heading of numbers
        elif fault := form.fault(row):
            problem = f"line {i + 1} has {fault}. Correct it. If the lines above it are a title,"
            raise Unreadable(problem, skip=[i])
    for i in above + below[:1]:
        beside = values[np.r_[i, rows[:200] if i in above else rows[:-200:-1]]][:, form.numeric]
        if _is_damaged(others[i], beside, form, i in above):
            remedy = " or, if it holds names, give header=True (--header)" if i in above else ""
            raise Unreadable(f"line {i + 1} has {form.fault(others[i])}. Correct it{remedy}.")
    return rows


def _is_damaged(row: list[str], beside: Array, form: Form, is_above: bool) -> bool:
    """Whether a line next to the block is damaged data. `beside` has its numbers, then theirs."""
    known = np.isfinite(beside[0])
    is_axis = known.sum() > 7 and is_ordered(beside[0]) and not any(row[form.width :])
    is_title = is_axis or known.mean() < 0.5 or len(row) == 1
    if form.is_remark(row) or not known.any() or (is_above and is_title):
        return False
    is_wide = len(known) > max(7, len(beside))  # then it is a mixture, and need not be like them
    return known[0] or is_wide or could_be_sample(beside, row[form.numeric[0]])


def _header(above: list[list[str]], form: Form) -> list[str]:
    """Of the lines just above the numbers, the last that tells most columns apart."""
    first, last = form.numeric[[0, -1]]
    header, best, axis_words = [""] * form.width, (0, False), list[str]()
    for row in above[-4:]:
        row[0] = re.sub("^[#%/!]+ +", "", row[0])
        if any(row[form.width :]) or 2 * sum(map(bool, row)) < len(form.numeric):
            continue
        row = [""] * (last + 1 - len(row)) + row + [""] * form.width  # R heads no row names
        if form.width > 3 and not any(row[1::2]):  # each name stands above its own axis
            row = ["", *row]
        ends_in_word = number(row[last], form.decimal) is None
        if form.width == 2 and not (ends_in_word and (row[0] or len(above) == 1)):  # a setting
            continue
        if names_an_axis(row[first]):
            axis_words.append(row[first].strip("[]") if axis_words else row[first])
        names = {row[j] for j in form.numeric[1:50] if row[j] and not names_an_axis(row[j])}
        if (len(names), ends_in_word) >= best:
            header, best = row[: form.width], (len(names), ends_in_word)
    if axis_words:  # its name and its unit may have a line each
        header[first] = axis_words[0] + "".join(f" ({word})" for word in axis_words[1:])
    return header


def _columns(values: Array, header: list[str], form: Form, options: Options) -> list[int]:
    """The columns with numbers. The others are named, or refused if they hold spoilt numbers."""
    columns = []
    for j, (name, cell) in enumerate(zip(header, form.sample[-1], strict=True)):
        if j in form.numeric or (not form.is_text[j] and np.isfinite(values[:, j]).any()):
            columns.append(j)
        elif name in options.ignore:
            options.ignore = [other for other in options.ignore if other != name]
        elif ERROR.fullmatch(cell) or (columns and SPOILT.fullmatch(cell)):
            raise Unreadable(
                f"{cell!r} is not a plain number. Correct it. To leave it out,", ignore=[name]
            )
        if j not in columns[-1:] and (name or any(form.sample[:, j])):
            options.notes.append(f"Column {j + 1} ({name or cell}) is no column of numbers.")
    return columns
