"""Prints the cases of one topic as JSON: Canal expressions, and what NumPy or SciPy computes."""

import json
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import integrate, linalg, optimize, special, stats

# An expression, its expected value, and the tolerance relative to the largest expected number.
Cases = Iterator[tuple[str, Any, float]]
RANDOM = np.random.default_rng(1)


def to_source(array: Any) -> str:
    return json.dumps(np.asarray(array).tolist()).replace("e+", "e")


def generate_statistics() -> Cases:
    noise = RANDOM.normal(size=200)
    for sample in [noise, noise + 1e9, noise * 1e-150, noise[:2], np.round(noise), np.full(7, 3.0)]:
        xs = to_source(sample)
        yield f"mean({xs})", np.mean(sample), 1e-13
        yield f"median({xs})", np.median(sample), 1e-15
        yield f"variance({xs})", np.var(sample, ddof=1), 1e-11
        yield f"stddev({xs})", np.std(sample, ddof=1), 1e-11
        fractions = [0, 0.01, 0.25, 0.9, 1]
        yield f"[quantile({xs}, p) for p in {fractions}]", np.quantile(sample, fractions), 1e-15
    yield "mean([1, none, 4, none])", np.nanmean([1, np.nan, 4, np.nan]), 0
    yield "stddev([none, 1, 4, 9])", np.nanstd([np.nan, 1, 4, 9], ddof=1), 1e-15
    yield "stddev([1e200, 3e200])", np.std([1, 3], ddof=1) * 1e200, 1e-15
    yield "mean([(0, 1), none, (2, 5)])", np.mean([[0, 1], [2, 5]], axis=0), 0
    for sample in [noise, np.arange(-20, 21) / 10, np.arange(-20, 21) * 0.1, np.array([])]:
        for count in [1, 7, 20, 30]:
            expected = np.histogram(sample, count, (-1, 2))[0]
            yield f"histogram({to_source(sample)}, -1..2, {count})", expected, 0
    for offset in [0, 1e8]:
        x, y = np.arange(200) + offset, noise - 0.03 * np.arange(200)
        line = stats.linregress(x, y)
        for field, value in [("slope", line.slope), ("intercept", line.intercept), ("r", line.rvalue)]:
            yield f"linear_regression({to_source(x)}, {to_source(y)}).{field}", value, 1e-11
    slope = stats.linregress([1, 4, 5], [2, 3, 9]).slope
    yield "linear_regression([1, none, 3, 4, 5], [2, 7, none, 3, 9]).slope", slope, 1e-14


def generate_special_functions() -> Cases:
    for x in [-30, -1e-9, 0, 0.7, 8]:
        yield f"sinh({x})", np.sinh(x), 1e-15
        yield f"cosh({x})", np.cosh(x), 1e-15
        yield f"tanh({x})", np.tanh(x), 1e-15
        yield f"normal_pdf({x}, 1, 2)", stats.norm.pdf(x, 1, 2), 1e-13
        yield f"normal_cdf({x}, 0, 1)", stats.norm.cdf(x), 1e-12
    for n in [0, 1, 20, 170]:
        yield f"factorial({n})", float(special.factorial(n, exact=True)), 0 if n <= 20 else 1e-14
    for n, k in [(0, 0), (5, 6), (5, -1), (52, 5), (56, 28), (100, 50), (10**9, 2)]:
        yield f"binomial({n}, {k})", float(special.comb(n, k, exact=True)), 0
    yield "binomial(1000, 500)", special.comb(1000, 500), 1e-11
    yield "binomial(0.5, 3)", special.binom(0.5, 3), 1e-14
    for a, b in [(0, 0), (0, 5), (-12, 18), (2**52, 3 * 2**40)]:
        yield f"gcd({a}, {b})", np.gcd(a, b), 0


def generate_complex_numbers() -> Cases:
    w = 0.5 - 2j
    for z in [3 + 4j, -4 + 0j, -1 - 1e-20j, 1e-3j]:
        results = {
            "Z + W - 1": z + w - 1, "2 * Z * W": 2 * z * w, "-Z / W": -z / w, "1 / Z": 1 / z,
            "Z^3": z**3, "Z^(-2)": z**-2, "Z^W": z**w, "2^Z": 2**z, "conjugate(Z)": np.conj(z),
            "exp(Z)": np.exp(z), "ln(Z)": np.log(z), "sqrt(Z)": np.sqrt(z),
            "sin(Z)": np.sin(z), "cos(Z)": np.cos(z), "complex(abs(Z), angle(Z))": abs(z) + 1j * np.angle(z),
        }
        for template, value in results.items():
            source = template.replace("Z", f"complex({z.real}, {z.imag})").replace("W", "complex(0.5, -2)")
            yield f"[({source}).re, ({source}).im]", [value.real, value.imag], 1e-14
    quotient = np.complex128(1e200 + 2e200j) / np.complex128(3e200 - 1e200j)
    yield "complex(1e200, 2e200) / complex(3e200, -1e200)", [quotient.real, quotient.imag], 1e-15


def generate_matrices() -> Cases:
    graded = RANDOM.normal(size=(4, 4)) * np.array([[1e-30], [1], [1e20], [1e9]])
    matrices = [(RANDOM.normal(size=(size, size)), 1e-12) for size in [1, 2, 3, 12]]
    matrices += [(np.array([[1e-20, 1], [1, 1]]), 1e-15), (graded, 1e-12), (linalg.hilbert(8), 1e-5)]
    for a, tolerance in matrices:
        b = a @ RANDOM.normal(size=(len(a), 2))
        yield f"determinant({to_source(a)})", np.linalg.det(a), tolerance
        yield f"inverse({to_source(a)})", np.linalg.inv(a), tolerance
        yield f"solve_linear({to_source(a)}, {to_source(b)})", np.linalg.solve(a, b), tolerance
        yield f"solve_linear({to_source(a)}, {to_source(b[:, 0])})", np.linalg.solve(a, b[:, 0]), tolerance
        yield f"matmul({to_source(a)}, {to_source(b)})", a @ b, 1e-14
        yield f"transpose({to_source(b)})", b.T, 0
    yield "matmul([[1, 2], [3, 4], [5, 6]], (7, 8)).z", (np.arange(1, 7).reshape(3, 2) @ [7, 8])[2], 0
    yield "matmul((7, 8), [[1, 2], [3, 4]])", np.array([7, 8]) @ [[1, 2], [3, 4]], 0
    yield "solve_linear([[0, 2], [4, 0]], (2, 8)).x", np.linalg.solve([[0, 2], [4, 0]], [2, 8])[0], 0
    yield "determinant([])", np.linalg.det(np.zeros((0, 0))), 0
    yield "inverse([])", np.linalg.inv(np.zeros((0, 0))), 0


def generate_integrals_and_roots() -> Cases:
    integrals: list[tuple[str, Callable[[float], Any], float, float]] = [
        ("sin(x)", np.sin, 3, 0), ("sin(x)", np.sin, 1, 1), ("ln(x)", np.log, 0, 1),
        ("sin(40 * x) * x", lambda x: np.sin(40 * x) * x, 0, 7),
        ("1 / sqrt(1 - x^2)", lambda x: 1 / np.sqrt(1 - x * x), -1, 1),
        ("x^(-0.9)", lambda x: x**-0.9, 0, 1),
        ("sin(x) / x", lambda x: np.sinc(x / np.pi), -2, 2),
        ("exp(-x^2)", lambda x: np.exp(-x * x), -np.inf, np.inf),
        ("x^(-1.5)", lambda x: x**-1.5, 2, np.inf), ("exp(x)", np.exp, -np.inf, -3),
        ("1e-30 / (1e-6 + x^2)", lambda x: 1e-30 / (1e-6 + x * x), -1, 2),
    ]
    for source, f, a, b in integrals:
        expected = integrate.quad(f, a, b, epsabs=0, epsrel=1e-10, limit=500)[0]
        yield f"integral(x => {source}, {a}, {b})", expected, 1e-8
    # `quad` needs to be told where these jumps and peaks are.
    yield "integral(floor, 0, 3.7)", integrate.quad(np.floor, 0, 3.7, points=[1, 2, 3])[0], 1e-8
    yield "integral(x => normal_pdf(x, 100, 1), -inf, inf)", stats.norm.cdf(np.inf), 1e-8
    yield "integral(x => normal_pdf(x, 0, 1), -1000, 1000)", stats.norm.cdf(1000), 1e-8
    expected = integrate.quad_vec(lambda x: np.array([x, np.cos(x)]), 0, 2)[0]
    yield "integral(x => (x, cos(x)), 0, 2)", expected, 1e-12
    roots: list[tuple[str, Callable[[float], Any], float, float]] = [
        ("cos(x) - x", lambda x: np.cos(x) - x, 0, 1), ("x^2 - 2", lambda x: x * x - 2, 1e6, 0),
        ("(x - 1)^9", lambda x: (x - 1) ** 9, 0, 3.3), ("x - 2", lambda x: x - 2, 2, 5),
        ("exp(x) - 1e-30", lambda x: np.exp(x) - 1e-30, -700, 700),
        ("1e-200 * (x - 0.3)", lambda x: x - 0.3, -1, 1), ("x^2 - 1e-40", lambda x: x * x - 1e-40, 0, 1),
        ("sign(x^2 - 2) * abs(x^2 - 2)^(1 / 3)", lambda x: np.cbrt(x * x - 2), 0, 2),
    ]
    for source, f, a, b in roots:
        root = optimize.brentq(f, a, b, xtol=1e-300, maxiter=5000)
        yield f"find_root(x => {source}, {a}, {b})", root, 1e-14


def generate_differential_equations() -> Cases:
    problems: list[tuple[str, str, Callable[[float, Any], Any], list[float], float, float]] = [
        ("y * cos(t)", "1", lambda t, y: y * np.cos(t), [1], 0, 20),
        ("y", "1e-30", lambda t, y: y, [1e-30], 2, -3),
        ("t^7", "0", lambda t, y: [t**7], [0], 0, 2),
        ("if t < 1 then 0 else 1 - y", "0", lambda t, y: (t >= 1) * (1 - y), [0], 0, 3),
        ("(y.y, -sin(y.x))", "(3.1, 0)", lambda t, y: [y[1], -np.sin(y[0])], [3.1, 0], 0, 20),
        ("-1000 * (y - cos(t))", "0", lambda t, y: -1000 * (y - np.cos(t)), [0], 0, 1),
        (
            "(10 * (y.y - y.x), y.x * (28 - y.z) - y.y, y.x * y.y - 8 / 3 * y.z)", "(1, 1, 1)",
            lambda t, y: [10 * (y[1] - y[0]), y[0] * (28 - y[2]) - y[1], y[0] * y[1] - 8 / 3 * y[2]],
            [1, 1, 1], 0, 5,
        ),
        (
            "[y[1], -y[0] / length(y[0])^3]", "[(1, 0), (0, 0.3)]",
            lambda t, y: [*y[2:], *(-y[:2] / np.hypot(*y[:2]) ** 3)], [1, 0, 0, 0.3], 0, 5,
        ),
    ]
    for source, initial, f, y0, start, end in problems:
        times = np.linspace(start, end, 14)
        tolerance = 1e-14 * (max(y0) or 1)
        solution = integrate.solve_ivp(f, (start, end), y0, "DOP853", times, rtol=1e-13, atol=tolerance)
        solved = f"solve_ode((t, y) => {source}, {initial}, ({start})..({end}))"
        yield f"sample({solved}, {to_source(times)})", solution.y.T, 1e-7


def main() -> None:
    cases = globals()[f"generate_{sys.argv[1]}"]()
    json.dump([(source, np.ravel(value).tolist(), tolerance) for source, value, tolerance in cases], sys.stdout)


main()
