import pickle
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from scipy.linalg import null_space
from scipy.optimize import nnls

import nbss_teach as nb
from nbss_teach.arrays import unit_columns
from nbss_teach.geometry import double_description as dd
from nbss_teach.geometry.hull import ConeTooLargeError
from nbss_teach.geometry.trimming import strongest_samples

CDD = [pytest.param(engine, marks=pytest.mark.cdd) for engine in ("cdd", "cdd-exact")]
engines = pytest.mark.parametrize("engine", ["qhull", *CDD])
seeds = pytest.mark.parametrize("seed", range(8))
CUBE = np.array([(1, *corner) for corner in product([-1, 1], repeat=4)]).T


def among(rays, others, tolerance=1e-7):
    gaps = np.linalg.norm(unit_columns(rays)[:, :, None] - unit_columns(others)[:, None], axis=0)
    return gaps.min(axis=1).max() < tolerance


def same(rays, others, tolerance=1e-7):
    return (
        rays.shape == others.shape
        and among(rays, others, tolerance)
        and among(others, rays, tolerance)
    )


def inside(points, generators):
    return all(nnls(generators, point)[1] < 1e-9 for point in points.T)


def brute_force_dual(X):
    """Try the line orthogonal to every d - 1 columns."""
    rays = []
    for columns in combinations(X.T, len(X) - 1):
        line = null_space(np.array(columns, float))
        for w in (line[:, 0], -line[:, 0]) if line.shape[1] == 1 else ():
            if (w @ X).min() > -1e-9 and not any(np.allclose(w, ray) for ray in rays):
                rays.append(w)
    return np.array(rays).T


def on_the_facets(seed, n=4):
    """A signed A, and sources that meet Hypothesis 2 without a pure sample."""
    rng = np.random.default_rng(seed)
    S = np.hstack([rng.uniform(0.1, 1, (n, n)) * (1 - np.eye(n)) for _ in range(n - 1)])
    return rng.standard_normal((n, n)), S


@engines
@seeds
def test_integer_cones_against_brute_force(engine, seed):
    X = np.random.default_rng(seed).integers(0, 4, (2 + seed % 4, 11))
    assert same(nb.dual_cone(X, engine), brute_force_dual(X))


@engines
@pytest.mark.parametrize("scale", [1e-150, 1e-7, 1e-5, 1, 1e6, 1e150])
def test_engines_agree_at_any_scale(engine, scale):
    X = np.random.default_rng(0).random((4, 60))
    np.testing.assert_allclose(nb.dual_cone(X * scale, engine), nb.dual_cone(X), atol=1e-8)


@engines
@seeds
def test_rounding_is_not_taken_for_geometry(engine, seed):
    rng = np.random.default_rng(seed)
    A = rng.standard_normal((5, 5))
    on_faces = CUBE @ nb.simulate.sparse_sources(16, 200, active=2, rng=rng)
    rays = nb.dual_cone(A @ np.hstack([CUBE, on_faces]), engine)
    assert same(rays, np.linalg.solve(A.T, nb.dual_cone(CUBE)))
    assert rays.shape[1] == 8


@engines
@seeds
@pytest.mark.parametrize("gap", [1e-12, 1e-9, 1e-7])
def test_near_duplicates_are_merged(engine, seed, gap):
    rng = np.random.default_rng(seed)
    X = rng.random((4, 15))
    doubled = np.hstack([X, X + gap * rng.standard_normal(X.shape)])
    assert same(nb.dual_cone(doubled, engine), nb.dual_cone(X), 1e-4)


@engines
def test_rational_input_is_not_merged(engine):
    X = np.array([[1, 0, 0, 10**7, 10**7], [0, 1, 0, 10**7, 10**7 + 9], [1, 1, 1, 1, 3]])
    assert nb.dual_cone(X, engine).shape[1] == 5
    thirds = np.array([[Fraction(int(x), 3) for x in row] for row in X])
    assert same(nb.dual_cone(thirds, engine), nb.dual_cone(X))


@pytest.mark.cdd
@seeds
def test_qhull_against_pycddlib_on_its_own(seed):
    X = np.random.default_rng(seed).integers(0, 9, (5, 30))
    rays, lines = dd.double_description(X, exact=True)
    assert same(nb.dual_cone(X), rays) and lines.size == 0


@engines
@seeds
def test_the_dual_of_the_dual_is_the_cone(engine, seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((4, 4)) @ rng.random((4, 30))
    assert same(nb.dual_cone(nb.dual_cone(X, engine), engine), nb.extreme_rays(X))


@seeds
def test_extreme_samples_generate_the_cone_and_none_is_spare(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((5, 3)) @ rng.random((3, 40))  # a flat cone
    E = X[:, nb.extreme_samples(X)]
    assert inside(X, E)
    assert not any(inside(E[:, [k]], np.delete(E, k, axis=1)) for k in range(E.shape[1]))


@seeds
def test_lemma_3_nonnegative_sources_are_one_cone_in_another(seed):
    A, S = on_the_facets(seed)
    assert inside(A @ S, A) and (nb.dual_cone(A).T @ A @ S).min() > -1e-9
    S[0, 1] = -0.1
    assert not inside(A @ S, A)


@seeds
def test_lemma_4_the_samples_without_a_source_span_a_facet(seed):
    _, S = on_the_facets(seed)
    assert among(np.eye(4), nb.dual_cone(S))


@seeds
def test_lemma_5_each_facet_of_a_holds_a_facet_of_x(seed):
    A, S = on_the_facets(seed)
    X = A @ S
    facets = [X[:, np.abs(w @ X) < 1e-9] for w in nb.dual_cone(X).T]
    assert all(any(inside(f, np.delete(A, i, axis=1)) for f in facets) for i in range(4))


@seeds
def test_lemma_6_and_theorem_7_the_sources_are_among_the_candidates(seed):
    A, S = on_the_facets(seed)
    rays = nb.dual_cone(A @ S)
    assert among(nb.dual_cone(A), rays)
    assert among(S.T, (rays.T @ A @ S).T)


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        ([[1, 2], [2, 4]], "span 1 of 2"),
        (np.zeros((2, 3)), "span 0 of 2"),
        ([[1, -1, 0], [0, 0, 1]], "whole line"),
        (np.random.default_rng(0).standard_normal((3, 50)), "whole line"),
    ],
)
def test_improper_cones_are_recognised(X, cause):
    assert not nb.is_proper(X)
    with pytest.raises(ValueError, match=cause):
        nb.dual_cone(X)


def test_one_dimension_and_very_wide_cones():
    assert nb.dual_cone([[-2, 0, -5]]).tolist() == [[-1]]
    assert nb.is_proper([[1, -1, 0], [1e-4, 1e-4, 1]])


def test_trimming_makes_a_noisy_cone_proper():
    X = nb.simulate.add_noise(nb.datasets.nmr(), 40)
    assert not nb.is_proper(X)
    assert nb.is_proper(X[:, strongest_samples(X)])


@pytest.mark.parametrize("d", [10, 30])
def test_a_huge_dual_cone_is_refused(d):
    with pytest.raises(ConeTooLargeError, match="limit of .* facets.*ISM-QP") as refusal:
        nb.dual_cone(np.random.default_rng(0).random((d, 5000)))
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)  # as from a worker


@pytest.mark.parametrize("engine", CDD)
def test_pycddlib_has_a_lower_limit(engine):
    with pytest.raises(ConeTooLargeError, match="pycddlib's limit.*ISM-QP"):
        nb.dual_cone(np.random.default_rng(0).random((7, 1000)), engine)


@pytest.mark.cdd
@pytest.mark.parametrize("rays_found", [None, 0, 2])
def test_a_floating_point_answer_that_fails_is_worked_out_exactly(monkeypatch, rays_found):
    sound = dd.double_description

    def faulty(U, exact=False):
        rays, lines = sound(U, exact)
        if not exact and rays_found is None:
            raise RuntimeError("the signs contradict each other")
        return rays if exact else rays[:, :rays_found], lines

    monkeypatch.setattr(dd, "double_description", faulty)
    X = np.random.default_rng(0).random((4, 15))
    assert same(nb.dual_cone(X, "cdd"), nb.dual_cone(X))


def test_asking_for_an_absent_pycddlib_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(dd, "have_cdd", lambda: False)
    with pytest.raises(ImportError, match="environment.yml"):
        nb.dual_cone(np.eye(3), "cdd")
