"""svd_approx, energy_df and pca, side by side with every peer that gives an exact answer."""

import math
import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean, median
from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg
from scipy.sparse.linalg import ArpackError, svds
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from stat302svd import energy_df, pca, svd_approx

from . import cases

# The calls to time, by name, and a test of an answer against the accuracy contract.
type Contest = tuple[dict[str, Callable[[], Any]], Callable[[Any], bool]]
OURS, FULL = "stat302svd", "NumPy svd"
CLOSE = 1.5  # within this factor, either way, a race could turn on noise


def approx_contest(name: str, X: np.ndarray, k: int) -> Contest:
    def full() -> np.ndarray:
        U, d, Vt = np.linalg.svd(X, full_matrices=False)
        return U[:, :k] * d[:k] @ Vt[:k]

    def truncated(solver: str) -> np.ndarray:
        U, d, Vt = svds(X, k, solver=solver, rng=0)
        return U * d @ Vt

    least = np.linalg.norm(scipy.linalg.svdvals(X)[k:])
    calls = {OURS: lambda: svd_approx(X, k), FULL: full}
    calls |= {f"svds {solver}": partial(truncated, solver) for solver in ("arpack", "propack")}
    return calls, lambda Y: abs(np.linalg.norm(X - Y) - least) <= 1e-9 * np.linalg.norm(X)


def energy_contest(name: str, X: np.ndarray, k: None) -> Contest:
    def table(d: np.ndarray) -> pd.DataFrame:
        share = d**2 / np.sum(d**2)
        return pd.DataFrame({"sing_vals": d, "share": share, "energy": share.cumsum()})

    d = scipy.linalg.svdvals(X)
    calls = {
        OURS: lambda: energy_df(X),
        "SciPy svdvals": lambda: table(scipy.linalg.svdvals(X)),
        "NumPy svdvals": lambda: table(np.linalg.svdvals(X)),
    }
    return calls, lambda found: np.abs(found["sing_vals"] - d).max() <= 1e-10 * d[0]


def pca_contest(name: str, X: Any, k: int | None) -> Contest:
    (n, p), scale = X.shape, "unscaled" not in name
    k = k or min(n - 1, p)
    Z = np.asarray(X - X.mean(axis=0))
    Z = Z / Z.std(axis=0, ddof=1) if scale else Z
    d = scipy.linalg.svdvals(Z)

    def ours() -> tuple:
        result = pca(X, k, scale=scale)
        return result.scores, result.loadings, result.pve

    def peer(solver: str) -> tuple:
        model = PCA(k, svd_solver=solver, random_state=0)
        scores = model.fit_transform(StandardScaler().fit_transform(X) if scale else X)
        return scores, model.components_.T, model.explained_variance_ratio_

    def exact(answer: tuple) -> bool:
        scores, V, pve = map(np.asarray, answer)
        error = np.linalg.norm(Z - Z @ V @ V.T) - np.linalg.norm(d[k:])
        return (
            np.abs(np.sqrt(pve) * np.linalg.norm(d) - d[:k]).max() <= 1e-10 * d[0]
            and abs(error) <= 1e-9 * np.linalg.norm(Z)
            and np.abs(V.T @ V - np.eye(k)).max() <= 1e-8
        )

    # Left out: a covariance matrix of gigabytes, and truncated solvers asked for every component.
    solvers = ["full"] + ["covariance_eigh"] * (p < 4000)
    solvers += ["arpack", "randomized"] * (k < min(n - 1, p))
    return {OURS: ours} | {f"sklearn {s}": partial(peer, s) for s in solvers}, exact


def best_time(call: Callable[[], Any]) -> tuple[float, Any]:
    """The quickest of as many calls as start within 0.1 s, and the answer."""
    time.sleep(0.1)  # the last contestant's BLAS threads spin for a while before they sleep
    best, begun = math.inf, time.perf_counter()
    while (start := time.perf_counter()) < begun + 0.1:
        answer = call()
        best = min(best, time.perf_counter() - start)
    return best, answer


def race(calls: dict[str, Callable[[], Any]], exact: Callable[[Any], bool]) -> dict[str, float]:
    """The best time of each exact contestant. The closer the race, the more turns each gets."""
    times = {}
    for name, call in calls.items():
        try:
            with warnings.catch_warnings(action="ignore"):
                seconds, answer = best_time(call)
        except np.linalg.LinAlgError, ArpackError:
            continue
        if exact(answer):
            times[name] = seconds
    if OURS not in times:
        raise SystemExit("stat302svd broke its accuracy contract on the next case.")

    def best_peer() -> float:
        return min(seconds for name, seconds in times.items() if name != OURS)

    def take_turns(rounds: int, within: float) -> None:
        rivals = [name for name in times if name != OURS and times[name] < within * best_peer()]
        for name in rounds * [OURS, *rivals]:
            times[name] = min(times[name], best_time(calls[name])[0])

    take_turns(5, within=3)
    if 1 / CLOSE < best_peer() / times[OURS] < CLOSE:
        take_turns(10, within=CLOSE)
    return times


def peak_bytes(call: Callable[[], Any]) -> int:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


SECTIONS: dict[str, tuple[Callable, Callable]] = {
    "svd_approx": (cases.approx_cases, approx_contest),
    "energy_df": (cases.energy_cases, energy_contest),
    "pca": (cases.pca_cases, pca_contest),
}


def report(section: str, seed: int) -> list[float]:
    """Print one function's table, and return its speed-ups."""
    draw, contest = SECTIONS[section]
    against_full = section == "svd_approx"
    heads = ["Data", "Shape", "k", "Ours, ms", "Best exact peer", "Its ms", "Speed-up"]
    heads += ["Over full SVD"] * against_full + ["Memory: ours", "Memory: peer"]
    print(f"\n### `{section}`\n\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    ratios = []
    for name, X, k in draw(cases.Maker(seed)):
        calls, exact = contest(name, X, k)
        times = race(calls, exact)
        ours = times.pop(OURS)
        peer = min(times, key=times.__getitem__)
        ratios.append(times[peer] / ours)
        cells = [name, "{:,} × {:,}".format(*X.shape), str(k or "all"), f"{1000 * ours:.2f}"]
        cells += [peer, f"{1000 * times[peer]:.2f}", f"{ratios[-1]:.2f}x"]
        cells += [f"{times[FULL] / ours:.1f}x"] if against_full else []
        cells += [f"{peak_bytes(calls[who]) / (8 * X.size):.1f}" for who in (OURS, peer)]
        print(f"| {' | '.join(cells)} |", flush=True)
    print(f"\nGeometric mean: {geometric_mean(ratios):.2f}x.")
    return ratios


HARD: dict[str, tuple[Callable, str]] = {
    "few_terms": (cases.few_terms_cases, "for a few terms"),
    "awkward": (cases.awkward_cases, "on repeated and giant singular values"),
}


def report_worst(section: str, seed: int) -> None:
    """Print the worst of many hard races. They are kept out of the geometric mean."""
    draw, title = HARD[section]
    results = []
    for name, X, k in draw(cases.Maker(seed)):
        calls, exact = approx_contest(name, X, k)
        del calls[FULL]  # far behind, and slow to time
        times = race(calls, exact)
        ours = times.pop(OURS)
        results.append((min(times.values()) / ours, name, *X.shape, k, 1000 * ours))
    print(f"\n### `svd_approx` {title}: the five worst\n")
    print(f"| Data | Shape | k | Ours, ms | Speed-up |\n{'|---' * 5}|")
    for ratio, name, n, p, k, ours in sorted(results)[:5]:
        print(f"| {name} | {n:,} × {p:,} | {k} | {ours:.2f} | {ratio:.2f}x |")
    print(f"\nMedian of all {len(results)}: {median(result[0] for result in results):.2f}x.")
