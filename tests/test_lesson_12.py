"""What lesson 12 says about its measured data, and its cell for the reader's own file."""

import nbformat
import numpy as np
import pytest
from scipy.stats import spearmanr

import nbss_teach as nb
from nbss_teach.classroom.lesson_12 import analyse
from nbss_teach.locations import course_folder

LESSON = nbformat.read(course_folder("notebooks") / "12_your_own_data.ipynb", 4)
CELLS = {cell.id: cell.source for cell in LESSON.cells}
REACTION = nb.datasets.raman_reaction()
TIMES = np.array(REACTION.names, dtype=float)


def test_the_reaction_has_four_components_that_peak_in_turn_with_the_zeros_in_the_amounts():
    result = nb.separate(REACTION)
    assert (result.n_sources, result.details["basis"]) == (4, "mixing")
    assert 7 < result.verdict.error_bounds.max() < 13
    assert max(check.value for check in result.verdict.checks[:3]) < 10
    assert result.mixing.min() >= 0
    for found in result, nb.ism_qp(REACTION, 4, reduce=True), nb.deds(REACTION, 4):
        peaks = np.sort(TIMES[found.mixing.argmax(axis=0)])
        np.testing.assert_allclose(peaks, [0, 2.3, 4.5, 7.35], atol=0.25)
        assert found is result or (found.mixing / found.mixing.max(axis=0)).min() < -0.2


def test_the_bands_leave_open_what_the_lesson_says_they_do():
    amounts, low, high = analyse(4, 0)[0]
    middle = amounts[2].argmax()
    assert low[0, middle] < 0.01 and high[0, middle] > 0.1
    assert low[2, 0] < 0.01 and high[2, 0] > 0.04


@pytest.mark.parametrize("offset", [1000, 3000])
def test_an_offset_lowers_the_residual_and_widens_the_bounds_and_goes_unnamed(offset):
    (_, residual, bound), (_, lifted_residual, lifted_bound) = analyse(4, 0), analyse(4, offset)
    assert lifted_residual < residual and lifted_bound > 2 * bound
    lifted = nb.separate(REACTION.values + offset)
    assert lifted.n_sources == 4 and "offset" not in str(lifted)


def test_five_sources_are_jagged_and_the_bands_of_three_miss_a_compound():
    three, four, five = (analyse(n, 0) for n in (3, 4, 5))
    roughness = [np.abs(np.diff(curves[0], 2)).mean(axis=1).max() for curves, *_ in (four, five)]
    assert roughness[1] > 3 * roughness[0] and five[1] < four[1] and five[2] < 1.5 * four[2]
    _, low, high = three[0]
    assert np.maximum(low - four[0][0][1], four[0][0][1] - high).max(axis=1).min() > 0.3


def test_both_extremes_of_the_scene_rank_the_fields_alike():
    cube = nb.datasets.indian_pines().values - 1000
    names = {"np": np, "scene": nb.separate(cube), "pixels": cube.reshape(40, -1)}
    exec(CELLS["cell-050"], names)
    verdict, answers = names["scene"].verdict, names["answers"]
    assert list(answers) == ["the purest sources", "the purest mixing"]
    assert [check.passed for check in verdict.checks if check.name == "model"] == [False]
    assert len(names["scene"].set_aside["spike"])
    cover = np.load(course_folder("data") / "hyperspectral_indian_pines/indian_pines.npz")["labels"]
    shares = [maps[0] / maps.sum(axis=0) for maps, _ in answers.values()]
    for share, (_, spectra) in zip(shares, answers.values(), strict=True):
        assert spectra[0, 8] > 3 * spectra[0, 5]
        soybean, hay, wheat, woods = (np.median(share[cover == k]) for k in (11, 8, 13, 14))
        assert soybean < hay < wheat < woods
    soil = answers["the purest mixing"][1][1]
    assert soil[8] < 0.1 * soil.max()
    assert spearmanr(*(share.ravel() for share in shares))[0] > 0.9


@pytest.mark.parametrize("black", [0, 100])
def test_the_cell_for_your_own_file_says_what_it_saved_and_runs_twice(
    black, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    S = nb.simulate.sparse_sources(2, 300, 1)
    np.savetxt("mine.csv", (nb.simulate.mixing_matrix(4, 2, rng=0) @ S + black).T, delimiter=",")
    cell = CELLS["cell-060"].replace("my_file = None", 'my_file = "mine.csv"')
    cell = cell.replace("my_black_level = 0", f"my_black_level = {black}")
    names = {"display": lambda *shown: None}
    exec(CELLS["cell-001"].replace("use_style()", ""), names)
    exec(cell, names)
    assert "Nothing was saved" in capsys.readouterr().out
    for _ in range(2):
        exec(cell.replace("my_folder = None", 'my_folder = "result"'), names)
        said = capsys.readouterr().out.split("Saved:")[1]
        assert all(path.name in said for path in (tmp_path / "result").iterdir())
    summary = (tmp_path / "result" / "summary.txt").read_text(encoding="utf-8")
    assert summary.count(f"A black level of {black} was subtracted") == 1
    assert nb.c_coef(S, nb.load("result/sources.csv").values) > 0.9999
