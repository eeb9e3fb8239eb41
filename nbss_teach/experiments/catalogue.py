"""The experiments of both papers, on stand-ins for their images and spectra.

They are those of section III of Yang et al. (2012), and section 6 of Naanaa and Nuzillard (2012).
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from .. import datasets
from ..arrays import Array
from ..signals import Signals
from ..simulate import add_noise, mix, mixing_matrix
from .protocol import Experiment, one_of

METHODS = ("ism-qp", "nica", "fca-nmf", "nlca-ivm", "vca-nls", "auto", "mixtures", "true-A")
READINGS = ("power", "norms")
MARGINS = {"determinant": (0.8, 1.2), "condition": (0.9, 1.1)}  # around the value asked for


def mixtures(
    S: Array, rng: Generator, fixed: Generator, kind: Any, spare: int = 0, **setting: Any
) -> tuple[Array, Array]:
    """X and A: a random matrix of this `kind`, with `spare` more mixtures than sources, then noise.

    The setting may ask for the matrix's `determinant` or `condition` number, for `one_matrix`
    in all draws, and for noise at `snr` decibels on `percent` of the samples.

    Decibels usually compare powers. Footnote 4 of the ISM-QP paper takes ``10 log10`` of a ratio
    of norms, without squares, and under that `reading` its 25 dB is 50 dB of power. It does not
    say over which pixels; here it is the corrupted ones.
    """
    ranges = {
        key: (low * setting[key], high * setting[key])
        for key, (low, high) in MARGINS.items()
        if key in setting
    }
    for_matrix = fixed if setting.get("one_matrix") else rng
    A = mixing_matrix(len(S) + spare, len(S), kind, **ranges, rng=for_matrix)
    snr = setting.get("snr", np.inf) * (2 if setting.get("reading") == "norms" else 1)
    return add_noise(mix(A, S), snr, share=setting.get("percent", 100) / 100, rng=rng), A


def darkened_faces() -> Signals:
    """The faces with a black level, by the fingerprints' rule: the 30th percentile is zero."""
    faces = datasets.faces()
    black = np.percentile(faces.values, 30, axis=(1, 2), keepdims=True)
    return replace(faces, values=np.maximum(faces.values - black, 0))


FINGERPRINTS = Experiment(
    name="fingerprints",
    title="ISM-QP, Table I: fingerprints without noise",
    data={
        "prepared": datasets.fingerprints,
        "as scanned": partial(datasets.fingerprints, prepared=False),
    },
    grid={},
    mix=partial(mixtures, kind="uniform", spare=1),
    methods=METHODS,
    scores=("c_coef", "amari"),
    draws=50,
)
PHOTOGRAPHS = replace(
    FINGERPRINTS,
    name="photographs",
    title="ISM-QP, Table II: photographs with noise",
    data={"photographs": datasets.photographs},
    grid={"snr": (25,), "reading": READINGS},
    mix=partial(mixtures, kind="uniform", spare=2),
)
CORRUPTED_SHARE = replace(
    PHOTOGRAPHS,
    name="corrupted-share",
    title="ISM-QP, Fig. 3: more and more pixels corrupted",
    grid={"snr": (25,), "percent": (20, 40, 60, 80), "reading": READINGS},
    mix=partial(mixtures, kind="uniform", spare=2, one_matrix=True),
    methods=tuple(method for method in METHODS if method != "fca-nmf"),  # as in the paper
    along="percent",
)
CORRUPTED_SNR = replace(
    PHOTOGRAPHS,
    name="corrupted-snr",
    title="ISM-QP, Fig. 4: corrupted pixels at several noise levels",
    grid={"snr": (20, 25, 30, 35, 40), "percent": (25,), "reading": READINGS},
    methods=CORRUPTED_SHARE.methods,
    along="snr",
)
FLUORESCENCE = Experiment(
    name="fluorescence",
    title="ISM-QP, Fig. 5: measured fluorescence channels",
    data={"fly cells": datasets.fluorescence},
    grid={},
    mix=None,
    methods=METHODS[:-1],
    scores=("agreement", "correlation"),
    draws=5,  # the data stay the same, and only the methods' random starts differ
)
SPECTRA = Experiment(
    name="spectra",
    title="DEDS, Fig. 2: noisy spectra, against JADE",
    data={"nmr": datasets.nmr, "eeg": datasets.eeg},
    grid={"determinant": (0.5, 0.005), "snr": tuple(range(2, 21, 2))},
    mix=partial(mixtures, kind="normal"),
    methods=("deds", "jade", "auto", "guess", "true-A"),
    scores=("amari", "c_coef"),
    draws=1000,
    auto_draws=3,
    # At these noise levels the data cone is improper, or nearly so. The paper does not say
    # what it did about that. Every method that needs a cone gets the same strong samples.
    options={method: {"trim": True} for method in ("deds", "camns-lp", "mves")},
    along="snr",
    example={"snr": 20},
)
SPECTRA_RIVALS = replace(
    SPECTRA,
    name="spectra-rivals",
    title="DEDS, end of section 6.1: CAMNS-LP and MVES on noisy spectra",
    grid={"determinant": (0.5,), "snr": (2, 6, 10, 20, 40, 60)},
    methods=("deds", "camns-lp", "mves", "auto", "guess", "true-A"),
    draws=40,
    auto_draws=5,
    example={"snr": 10},
)
FACES = Experiment(
    name="faces",
    title="DEDS, Figs. 3 and 4 and Table 1: six faces",
    data={"as photographed": datasets.faces, "darkened": darkened_faces},
    # The paper has the first and the last combination, with matrices of condition 13.87 and
    # 20,700 that it does not print. The other combinations tell the two causes apart.
    grid={"condition": (14, 20_000), "snr": (np.inf, 80, 20)},
    mix=partial(mixtures, kind="half-normal"),
    methods=("deds", "fp-nmf", "camns-lp", "auto", "mixtures", "true-A"),
    scores=("pixel_error", "c_coef", "amari"),
    draws=20,
)
ISM_QP_PAPER = FINGERPRINTS, PHOTOGRAPHS, CORRUPTED_SHARE, CORRUPTED_SNR, FLUORESCENCE
DEDS_PAPER = SPECTRA, SPECTRA_RIVALS, FACES
EXPERIMENTS = {experiment.name: experiment for experiment in ISM_QP_PAPER + DEDS_PAPER}


def find(name: str) -> Experiment:
    """The experiment of this name."""
    return EXPERIMENTS[one_of(EXPERIMENTS, name, "experiment")]
