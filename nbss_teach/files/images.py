"""Pictures and TIFF stacks, at their full bit depth, and as they declare themselves."""

from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import fromstring

import imagecodecs
import numpy as np
from PIL import Image
from tifffile import PHOTOMETRIC, TiffFile

from ..arrays import Array
from .loaded import LAYOUTS, Loaded, Options, Unreadable, take

ORIENTATION, EXIF, COLOUR_SPACE, PROFILE, NO_DATA_TAG = 274, 34665, 40961, 34675, 42113  # tags
RAW = "To keep the stored values, give raw=True (--raw)."


def read(path: Path, options: Options) -> Loaded:
    """A TIFF or a picture, whichever its first bytes say."""
    with path.open("rb") as file:
        reader = _tiff if file.read(2) in (b"II", b"MM") else _picture
    try:
        return reader(path, options)
    except Image.DecompressionBombError:
        raise Unreadable("the limit is 178 million pixels. Crop it, or save a TIFF.") from None


def _picture(path: Path, options: Options) -> Loaded:
    """A PNG, JPEG or the like: one mixture if it is grey, and three if it is in colour."""
    with Image.open(path, formats=["PNG", "JPEG", "BMP", "GIF", "WEBP"]) as image:
        options.check_size(*image.size, len(image.getbands()))
        if getattr(image, "n_frames", 1) > 1 and image.format != "MPO":
            raise Unreadable("it is an animation. Save its frames as a TIFF stack.")
        exif, table = image.getexif(), np.reshape(image.getpalette() or [], (-1, 3))
        if image.mode == "P" and np.ptp(table, axis=1).any() and _shows_grey(table, options):
            pixels = np.asarray(image)
        elif image.format == "PNG" and image.mode not in ("P", "1"):  # Pillow keeps only 8 bits
            pixels = imagecodecs.png_decode(path.read_bytes())
        else:
            pixels = np.asarray(image.convert("RGBA"))
        profile = image.info.get("icc_profile")
        if not profile and ("srgb" in image.info or exif.get_ifd(EXIF).get(COLOUR_SPACE) == 1):
            profile = imagecodecs.cms_profile("srgb")
        elif not profile and image.info.get("gamma"):
            profile = imagecodecs.cms_profile("gray", gamma=1 / image.info["gamma"])
    pixels = np.moveaxis(np.atleast_3d(pixels), -1, 0)
    pixels = _upright(pixels[: 3 if len(pixels) > 2 else 1], exif.get(ORIENTATION), options)
    return _colours(_linear(pixels, profile, options), options)


def _tiff(path: Path, options: Options) -> Loaded:
    """A TIFF, whose channels are the axis that it calls C, its colours, or else its pages."""
    with TiffFile(path) as tiff:
        series = [s for s in tiff.series if not (s.keyframe.is_reduced or s.keyframe.is_mask)]
        series = series or tiff.series
        tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
        if any(tiff.filehandle.read(4)):  # tifffile would return the pages that are left
            raise OSError("the last page points to another")
        if options.part or any(s.axes != "YX" or s.shape != series[0].shape for s in series):
            series = [series[int(options.choose([str(i + 1) for i in range(len(series))])) - 1]]
        page, imagej, members = series[0].keyframe, tiff.imagej_metadata or {}, set()
        names = imagej.get("Labels", [])
        if tiff.is_ome:
            if None in series[0].pages:
                raise Unreadable("it is part of an OME set, whose other files must be beside it.")
            members = {Path(f.parent.filehandle.path).resolve() for f in series[0].pages if f}
            channels = fromstring(tiff.ome_metadata or "").iterfind(".//{*}Channel")
            names = [channel.get("Name", "") for channel in channels]
            options.file_count = max(1, options.file_count // len(members))
        options.check_size(*(shape := (len(series), *series[0].shape)))
        array = np.stack([s.asarray() for s in series]) if series[1:] else series[0].asarray()
        orientation, profile, no_data = map(page.tags.valueof, (ORIENTATION, PROFILE, NO_DATA_TAG))
        table = page.colormap if page.photometric == PHOTOMETRIC.PALETTE else None
        from_array = tiff.is_shaped
    axes = "".join(a for a, side in zip("I" + series[0].axes, shape, strict=True) if side > 1)
    array, colour = array.squeeze(), page.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR)
    if array.ndim < 2:
        raise Unreadable("it is a single line of pixels. Save spectra as a table.")
    if table is not None and not imagej:
        table = table.T // (256 if table.max() > 255 else 1)
        if not _shows_grey(table, options):
            array, axes, colour = table[array].astype(np.uint8), axes + "S", True
    alpha = any(page.extrasamples) and axes[-1] == "S" and array.shape[-1] == (4 if colour else 2)
    if alpha and not options.layout:  # tifffile marks any array's fourth channel so
        unsure = len(np.unique(array[..., -1])) > 2 and (from_array or array.dtype != np.uint8)
        if unsure and "alpha" not in options.ignore:
            problem = "its last channel may be data or transparency."
            raise Unreadable(problem, layout=["channels-last"], ignore=["alpha"])
        array, options.ignore = array[..., :-1], [n for n in options.ignore if n != "alpha"]

    saved = path.stem == "sources" and array.dtype == np.float32  # then a z-stack is one source
    array = _upright(_channels_first(array, axes, saved, options), orientation, options)
    values = _calibrated(array, imagej, options) if imagej else _linear(array, profile, options)
    if no_data is not None:
        options.notes.append(f"Its no-data value, {no_data}, marks missing samples.")
        values = np.where(array == float(no_data.replace(",", ".")), np.nan, values)
    if colour and len(values) == 3 and not options.layout:
        return _colours(values, options)
    return replace(stack(values, list(names), options), paths=tuple(members))


def _channels_first(array: Array, axes: str, saved: bool, options: Options) -> Array:
    """A TIFF's pixels with their channels first, by tifffile's letters for the axes."""
    marked = [axes.index(letter) for letter in "CS" if letter in axes]  # S is for colour samples
    if len(marked) == 1 and ("C" in axes or not options.layout):
        return np.moveaxis(array, marked[0], 0)
    several = options.file_count > 1
    if array.ndim == 2 or (axes[0] in "ZT" and (several or saved) and not options.layout):
        return array[None]
    if several and not options.layout:
        raise Unreadable("its pages may be planes, or else channels.", layout=["channels-first"])
    pages = array.ndim == 3 and not options.layout  # Q is an array's own axis, perhaps a side
    channel = 0 if pages and axes[0] != "Q" else channel_axis(array.shape, options, pages)
    if pages and channel == 0:
        options.notes.append("It marks no channels, so each page is a mixture.")
    return np.moveaxis(array, channel, 0)


def _calibrated(pixels: Array, imagej: dict, options: Options) -> Array:
    """Values by ImageJ's calibration, whose functions 0 to 3 are polynomials of degree 1 to 4."""
    if "cf" not in imagej or pixels.dtype.kind == "f" or options.raw:
        return pixels
    if imagej["cf"] not in range(4):
        raise Unreadable(f"its ImageJ calibration is no polynomial. {RAW}")
    options.notes.append(f"Applied its ImageJ calibration. {RAW}")
    terms = [imagej.get(f"c{i}", 0.0) for i in range(imagej["cf"] + 2)]
    return np.polyval(terms[::-1], pixels.astype(float))


def _shows_grey(table: Array, options: Options) -> bool:
    """Whether a palette is a gradient that shows grey values, and no list of a photo's colours."""
    steps = np.abs(np.diff(table[1:-1].astype(int), axis=0))  # the ends may mark saturation
    if grey := len(table) > 256 or (len(np.unique(table, axis=0)) > 128 and steps.max() <= 32):
        options.notes.append("Took the grey values under its colour table.")
    return grey


def _upright(pixels: Array, orientation: int | None, options: Options) -> Array:
    """The pixels turned and mirrored as the orientation tag, from 1 to 8, says."""
    if not orientation or not 2 <= orientation <= 8:
        return pixels
    options.notes.append("Turned it as its orientation tag says.")
    flips: list[tuple[int, ...]] = [(-2,), (), (-1,), (-1, -2)]
    return np.flip(pixels.swapaxes(-1, -2) if orientation > 4 else pixels, flips[orientation % 4])


def _linear(pixels: Array, profile: bytes | None, options: Options) -> Array:
    """Values in proportion to light, over the same range, by the tone curve of an ICC profile."""
    space = {b"RGB ": "rgb", b"GRAY": "gray"}.get((profile or b"")[16:20])
    if options.raw or not profile or not space or pixels.dtype not in (np.uint8, np.uint16):
        return pixels
    top, linear = np.iinfo(pixels.dtype).max, imagecodecs.cms_profile("gray", gamma=1.0)
    ramp = np.linspace(0, 1, top + 1, dtype=np.float32)[None]
    ramps = np.dstack([ramp] * 3) if space == "rgb" else ramp
    curve = imagecodecs.cms_transform(
        ramps, profile, linear, colorspace=space, outcolorspace="gray"
    )
    if np.allclose(curve.ravel(), ramp, atol=1e-3):
        return pixels
    options.notes.append(f"Undid the gamma (sRGB or the like) that it declares. {RAW}")
    return (top * curve.ravel().astype(float).clip(0))[pixels]


def _colours(colours: Array, options: Options) -> Loaded:
    """Red, green and blue; or one mixture, if the picture is grey or has a single tint."""
    lit = [colour for colour in colours if colour.any()] or [colours[0]]
    tint = all(np.array_equal(colour, lit[0], equal_nan=True) for colour in lit)
    return stack(lit[0][None] if tint else colours, ["red", "green", "blue"], options)


def channel_axis(shape: tuple[int, ...], options: Options, pages: bool = False) -> int:
    """Whether a cube's channels come first (0) or last (-1): much the shortest, or by a square."""
    if options.layout in ("channels-first", "channels-last"):
        return 0 if options.layout == "channels-first" else -1
    for axis in (0, -1):
        count, middle, other = shape[axis], shape[1], shape[-1 - axis]
        few = 2 * count <= min(middle, other) and (count <= 16 or other < 3 * middle)
        square = middle == other != count and other > 16
        if not options.layout and (count == 1 or (len(shape) == 3 and (few or square))):
            return axis
    if pages:
        return 0
    raise Unreadable(f"its shape {shape} does not show the channels.", layout=LAYOUTS[2:])


def stack(array: Array, names: list[str], options: Options) -> Loaded:
    """One image a channel, with the planes of any further axis one below another."""
    names = names if len(names) == len(array) else [""] * len(array)
    kept, planes = options.kept(names, {}), array.shape[1:-2]
    if planes:
        options.notes.append(f"Its {np.prod(planes)} planes lie one below another.")
    values = np.ascontiguousarray(take(array, kept), "f4" if array.dtype == "f4" else float)
    values = values.reshape(len(kept), -1, array.shape[-1])
    return Loaded(values, tuple(names[i] for i in kept), layout="channels-first", planes=planes)
