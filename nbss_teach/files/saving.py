"""`save`: the sources in the user's kind of format, the mixing matrix, a figure, a summary."""

import os
import re
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ..arrays import Array
from ..separation import Separation
from ..signals import Signals
from ..verdict import Bands
from .loaded import Loaded, Unreadable
from .loading import load

FIXED = ["bands.npz", "separation.png", "summary.txt"]
VARYING = re.compile(r"(sources|mixing)\.(csv|tsv|txt|xlsx|tif|npy|npz|mat)")


def save(
    result: Separation,
    folder: str | os.PathLike[str],
    like: Signals | None = None,
    overwrite: bool = False,
    notes: str | Iterable[str] = (),
) -> list[Path]:
    """Write a result to `folder`, and return the files. If that fails, nothing changes there.

    Parameters
    ----------
    result : Separation
    folder : path
        It is made if need be.
    like : what `load` returned, or a data set, optional
        It gives the mixtures' names, the axis and the format. Without it, spectra go to CSV
        and images to TIFF.
    overwrite : bool
        Whether to replace an earlier result.
    notes : str, or several
        Sentences for the summary, such as what was subtracted from the mixtures.

    Examples
    --------
    >>> import tempfile
    >>> import nbss_teach as nb
    >>> X = nb.datasets.eeg()
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     print(*(path.name for path in nb.save(nb.separate(X, 2), folder, like=X)))
    sources.csv mixing.csv bands.npz separation.png summary.txt
    """
    data, m = result.mixtures, len(result.mixing)
    if like is not None and (not isinstance(like, Signals) or like.shape != (m, *data.shape)):
        raise ValueError(
            f"like must be what nb.load returned, with the shape {(m, *data.shape)} that was "
            "separated. After cropping, omit it, or change it with dataclasses.replace."
        )
    numbered = tuple(f"mixture {i + 1}" for i in range(m))
    form = Loaded(**vars(like or Signals(result.sources, numbered, data.axis, data.axis_name)))
    form = replace(form, notes=(*form.notes, *([notes] if isinstance(notes, str) else notes)))
    folder = Path(folder).expanduser()
    names, earlier = plan(folder, form, overwrite)
    for path in earlier:
        if not form.paths and _holds_mixtures(path, result):
            raise ValueError(f"{path} is an input, so it stays. Choose another folder.")
    # Write beside the destination, so that moving into place is only a change of name.
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    with TemporaryDirectory(prefix=".nbss-", dir=nearest) as scratch, ExitStack() as undo:
        sources, mixing, ranges, figure, text = (Path(scratch, name) for name in names)
        labels = [f"source {i + 1}" for i in range(result.n_sources)]
        _write_sources(sources, result.sources, labels, form)
        _write_table(mixing, result.mixing, labels, form.names, "mixture", form)
        bands = result.bands()
        np.savez(ranges, **bands._asdict(), error_bounds=result.verdict.error_bounds)
        _write_figure(figure, result, bands, form)
        text.write_text(summary(result, form) + "\n", encoding="utf-8", errors="replace")
        folder.mkdir(parents=True, exist_ok=True)
        moves = [(path, Path(scratch, f"earlier {path.name}")) for path in earlier]
        for source, target in moves + [(Path(scratch, name), folder / name) for name in names]:
            try:
                os.replace(source, target)
            except PermissionError as error:
                raise PermissionError(f"{source.name} is locked. Nothing was saved.") from error
            undo.callback(os.replace, target, source)
        undo.pop_all()
    return [folder / name for name in names]


def plan(folder: Path, form: Loaded, overwrite: bool) -> tuple[list[str], list[Path]]:
    """The names that `save` would write, and the files that it would replace, if it may."""
    suffix = form.paths[0].suffix.lower().replace(".xlsm", ".xlsx") if form.paths else ""
    table = suffix if suffix in (".tsv", ".txt", ".xlsx") else ".csv"
    if suffix not in (".npy", ".npz", ".mat"):
        suffix = ".tif" if form.values.ndim == 3 else table
    if any(os.path.lexists(path) and not path.is_dir() for path in (folder, *folder.parents)):
        raise ValueError(f"{folder} is not a folder. Choose another place for the result.")
    earlier = [p for p in sorted(folder.glob("*")) if p.name in FIXED or VARYING.fullmatch(p.name)]
    text, inputs = folder / "summary.txt", [path for path in form.paths if path.exists()]
    is_result = text.is_file() and text.read_bytes().startswith(b"Input: ")
    for path in earlier:  # an earlier result goes whole, in whatever format it was saved
        if not path.is_file() or any(map(path.samefile, inputs)):
            raise ValueError(f"{path} is an input or a folder, so it stays. Choose another folder.")
        if not (is_result or path == text) or [p.stem for p in earlier].count(path.stem) > 1:
            raise ValueError(f"{path} may be your own file or an input. Choose another folder.")
        if not overwrite:
            raise ValueError(f"{path} exists. To replace it, give overwrite=True (--overwrite).")
    return [f"sources{suffix}", f"mixing{table}", *FIXED], earlier


def _holds_mixtures(path: Path, result: Separation) -> bool:
    """Whether a file holds the very data that were separated."""
    data = result.mixtures
    with suppress(Unreadable):
        if (stored := load(path)).shape == (len(result.mixing), *data.shape):
            return np.allclose(stored.matrix[:, data.samples], data.X, rtol=1e-12, atol=0)
    return False


def _write_sources(path: Path, S: Array, labels: list[str], form: Loaded) -> None:
    from scipy.io import savemat
    from tifffile import imwrite

    if form.planes:
        S = S.reshape(len(S), *form.planes, -1, S.shape[-1])
    laid_out = np.moveaxis(S, 0, -1) if form.layout in ("columns", "channels-last") else S
    arrays: dict = {"sources": laid_out} | ({} if form.axis is None else {"axis": form.axis})
    if path.suffix == ".tif":
        metadata = {"axes": "TZCYX"[-S.ndim :], "mode": "grayscale"}
        imwrite(path, np.moveaxis(S, 0, -3).astype(np.float32), imagej=True, metadata=metadata)
    elif path.suffix == ".mat":
        savemat(path, arrays)
    elif path.suffix == ".npz":
        np.savez(path, **arrays)
    elif path.suffix == ".npy":
        if form.axis is not None:  # it came as the first row or column, and goes back there
            laid_out = np.insert(laid_out, 0, form.axis, int(form.layout == "columns"))
        np.save(path, laid_out)
    elif form.layout == "rows":
        _write_table(path, S, form.axis, labels, form.axis_name, form)
    else:
        _write_table(path, S.T, labels, form.axis, form.axis_name, form)


def _write_table(path: Path, values: Array, top: Any, left: Any, corner: str, form: Loaded) -> None:
    """A table in which missing samples are empty cells, and no name can run as a formula."""
    import pandas as pd

    frame = pd.DataFrame(values, index=left, columns=top).rename_axis(corner)
    gap = "NaN" if form.axis is None else ""  # a line of empty cells would be passed over
    margins = {"header": top is not None, "index": left is not None, "na_rep": gap}
    if path.suffix == ".xlsx":
        with pd.ExcelWriter(path, engine="openpyxl") as writer:
            frame.to_excel(writer, **margins)
            for cell in (*writer.book.active["A"], *writer.book.active[1]):
                if isinstance(cell.value, str):
                    cell.data_type = "s"
        return
    frame = frame.rename(index=_defused).rename_axis(_defused(corner))
    marks = {"sep": form.separator.strip() or "\t", "decimal": form.decimal}
    text = frame.to_csv(lineterminator="\n", **marks, **margins)
    # Excel needs the byte-order mark to show accents.
    path.write_text(text, "utf-8" if text.isascii() else "utf-8-sig", newline="")


def _defused(label: str | float) -> str | float:
    """A label, with an apostrophe before it if a spreadsheet would run it as a formula."""
    formula = isinstance(label, str) and re.match(r"(?!-[\d.,]+$)\s*[-=+@]", label)
    return f"'{label}" if formula else label


def _write_figure(path: Path, result: Separation, bands: Bands, form: Loaded) -> None:
    from ..plotting import show_separation

    count = int(np.prod(form.planes))
    shown = np.split(result.sources, count, axis=1)[count // 2]
    shaded = bands if result.method == "auto" else None
    figure = show_separation(shown, result.mixing, result.method, form.axis, form.axis_name, shaded)
    if form.planes:
        figure.suptitle(f"plane {count // 2 + 1} of {count}")
    figure.savefig(path, dpi=150)


def summary(result: Separation, loaded: Loaded) -> str:
    """The text of summary.txt, which the command also prints."""
    names = [path.name for path in loaded.paths] or ["an array"]
    files = ", ".join(names if len(names) <= 6 else [*names[:3], "...", names[-1]])
    count, verdict = result.source_count, repr(result.verdict).splitlines()
    sections = {
        f"Input: {files}": [*loaded.notes, *loaded.credit.splitlines()],
        f"Sources: {count.n} ({'given' if count.given else 'estimated'}), by {result.method}": [
            count.evidence,
            f"Residual: {result.residual:.2%} of the data.",
            f"Noise level: {result.noise_level:.3g}, in the units of the data.",
            *(f"Samples set aside ({why}): {len(at):,}." for why, at in result.set_aside.items()),
        ],
        verdict[0].capitalize(): verdict[1:],
    }
    return "\n\n".join("\n  ".join([title, *lines]) for title, lines in sections.items())
