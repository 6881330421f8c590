#!/usr/bin/env python3
"""Write coefficients.h: the math library's constants and minimax polynomials.

Run by hand after changing a fit; it needs mpmath:

    python3 fit.py > coefficients.h && clang-format-19 -i coefficients.h
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, groupby, pairwise
from typing import Any, NamedTuple

from mpmath import mp

Real = Any  # an mpmath number
Function = Callable[[Real], Real]

mp.prec = 200
GRID_POINTS = 400
PRECISION = {"float": 24, "double": 53}
SPARE_BITS = 2  # a fit errs by at most a quarter of the type's rounding error


class Fit(NamedTuple):
    """One polynomial for `function` between each two of `bounds`."""

    name: str
    function: Function
    bounds: list[Real]
    # How much the caller's relative error grows with the polynomial's absolute error.
    weight: Function | None = None
    types: tuple[str, ...] = ("float", "double")
    # The argument is taken relative to this; by default, to the middle of each piece.
    origin: Real | None = 0
    # A piece's zero becomes a factor, which keeps the relative error small beside it.
    zeros: tuple[float, ...] = ()
    bits: int | None = None


def rounded(value: Real, kind: str) -> float:
    with mp.workprec(PRECISION[kind]):
        return float(+mp.mpf(value))


def literal(value: Real, kind: str) -> str:
    digits, exponent = rounded(value, kind).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}{'f' if kind == 'float' else ''}"


def remez(points: list[tuple[Real, Real, Real]], terms: int, limit: Real) -> list[Real] | None:
    """Coefficients whose weighted error on (x, y, weight) points is under `limit`, if any."""
    nodes = [round(i * (len(points) - 1) / terms) for i in range(terms + 1)]
    for _ in range(20):
        chosen = [points[i] for i in nodes]
        rows = [
            [x**k for k in range(terms)] + [(-1) ** i / w] for i, (x, _, w) in enumerate(chosen)
        ]
        *coefficients, level = mp.lu_solve(rows, [y for _, y, _ in chosen])
        if abs(level) > limit:
            return None
        errors = [(mp.polyval(coefficients[::-1], x) - y) * w for x, y, w in points]
        worst = max(map(abs, errors))
        if worst <= 1.02 * abs(level):
            break
        runs = groupby(enumerate(errors), key=lambda pair: pair[1] > 0)
        nodes = [max(run, key=lambda pair: abs(pair[1]))[0] for _, run in runs]
        while len(nodes) > terms + 1:
            nodes.pop(0 if abs(errors[nodes[0]]) < abs(errors[nodes[-1]]) else -1)
    return coefficients if worst <= limit else None


def offset(origin: Real, kind: str) -> str:
    return f"sum(x, {literal(-origin, kind)})" if origin else "x"


def piece(fit: Fit, kind: str, low: Real, high: Real) -> str:
    """The C++ expression for one piece, with as few terms as will do."""
    middle, radius = mp.mpf(low + high) / 2, mp.mpf(high - low) / 2
    origin = rounded(middle, "float") if fit.origin is None else fit.origin
    zero = next((mp.findroot(fit.function, z) for z in fit.zeros if low < z < high), None)
    points = []
    for i in range(GRID_POINTS):
        x = middle - radius * mp.cospi((i + mp.mpf(0.5)) / GRID_POINTS)
        y = fit.function(x) / (1 if zero is None else x - zero)
        points.append((x - origin, y, abs(fit.weight(x) if fit.weight else 1 / y)))
    limit = mp.ldexp(1, -(fit.bits or PRECISION[kind] + SPARE_BITS))
    coefficients = next(filter(None, (remez(points, terms, limit) for terms in count(2))))
    text = f"horner({offset(origin, kind)}, {', '.join(literal(c, kind) for c in coefficients)})"
    if zero is None:
        return text
    rest = mp.chop(zero - rounded(zero, kind), 1e-40)
    return f"({offset(zero, kind)}{f' - {literal(rest, kind)}' if rest else ''}) * {text}"


def definition(fit: Fit, kind: str) -> Iterator[str]:
    yield f"MATH {kind} {fit.name}({kind} x) {{"
    for low, high in pairwise(fit.bounds):
        guard = "" if high == fit.bounds[-1] else f"if (x < {literal(high, kind)}) "
        yield f"{guard}return {piece(fit, kind, low, high)};"
    yield "}"


def of_square(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def odd_tail(name: str, function: Function, limit: Real) -> Fit:
    """function(x) = x + x^3 name(x^2)"""
    tail = of_square(lambda x: (function(x) - x) / x**3)
    return Fit(name, tail, [0, limit**2], of_square(lambda x: x**3 / function(x)))


def erfcx(x: Real) -> Real:
    return mp.erfc(x) * mp.exp(x * x)


def erfcx_tail(q: Real) -> Real:
    x = 3 * (1 + q) / (1 - q)
    return (1 + 2 * x) * erfcx(x) - 1


def erfinv_of_log(w: Real) -> Real:
    """erfinv(p) / p, where w = -log(1 - p^2)"""
    p = mp.sqrt(-mp.expm1(-w))
    return mp.findroot(lambda x: mp.log(mp.erfc(x) * (1 + p)) + w, mp.sqrt(w)) / p


def hankel(order: int, part: int, z: Real) -> Real:
    """P, or x Q, of the Bessel functions' form for large x, with z = 1 / x^2"""
    x = 1 / mp.sqrt(z)
    phase = x - mp.pi * (2 * order + 1) / 4
    both = mp.hankel1(order, x) * mp.expj(-phase) * mp.sqrt(mp.pi * x / 2)
    return both.imag * x if part else both.real


def bessel_fits(order: int) -> Iterator[Fit]:
    j, y, i = (partial(f, order) for f in (mp.besselj, mp.bessely, mp.besseli))
    j_zeros = tuple(float(mp.besseljzero(order, k)) for k in (1, 2))
    y_zeros = tuple(float(mp.besselyzero(order, k)) for k in (1, 2, 3))

    def y_regular(x: Real) -> Real:
        return (y(x) - 2 / mp.pi * (mp.log(x) * j(x) - order / x)) / x**order

    def i_scaled(t: Real) -> Real:
        return i(1 / t) * mp.exp(-1 / t) / mp.sqrt(t)

    fit = partial(Fit, types=("double",))
    yield fit(f"j{order}_small", of_square(lambda x: j(x) / x**order), [0, 2.25])
    yield fit(f"j{order}_middle", j, [1.5, 3, 4.75, 6.25, 8], origin=None, zeros=j_zeros)
    yield fit(f"y{order}_small", of_square(y_regular), [0, 0.25], lambda _: 1)
    y_bounds = [0.5, 0.75, 1.5, 3, 4.75, 6.25, 8]
    yield fit(f"y{order}_middle", y, y_bounds, origin=None, zeros=y_zeros)
    yield fit(f"hankel_p{order}", partial(hankel, order, 0), [0, 1 / 64], bits=50)
    yield fit(f"hankel_q{order}", partial(hankel, order, 1), [0, 1 / 64], bits=46)
    yield fit(f"i{order}_small", of_square(lambda x: i(x) / x**order), [0, 4])
    yield fit(f"i{order}_scaled", i_scaled, [0, 1 / 16, 1 / 8, 1 / 4, 1 / 2], origin=None)


def fits() -> Iterator[Fit]:
    half_ln2, eighth_turn = mp.ln2 / 2 + 1e-4, mp.pi / 4 + 0.005
    log_range = [mp.sqrt(0.5) - 1, mp.sqrt(2) - 1]
    ratio_squared = (3 - 2 * mp.sqrt(2)) ** 2
    double = ("double",)

    def exp2_tail(r: Real) -> Real:
        return mp.expm1(r * mp.ln2) / r

    def log_tail(f: Real) -> Real:
        return (mp.log1p(f) - f) / f**2

    def log_pair_tail(u: Real) -> Real:
        return (2 * mp.atanh(u / 2) - u - u**3 / 12) / u**5

    def stirling_tail(t: Real) -> Real:
        x = 1 / t
        return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)

    yield Fit("exp_tail", lambda r: (mp.expm1(r) - r) / r**2, [-half_ln2, half_ln2], lambda r: r)
    yield Fit("exp2_tail", exp2_tail, [-0.5, 0.5], lambda r: r / 2**r)
    yield Fit("exp2_for_powf", exp2_tail, [-0.5, 0.5], lambda r: r / 2**r, double, bits=33)
    yield Fit("log_tail", log_tail, log_range, lambda f: f * f / mp.log1p(f))
    yield Fit(
        "log_pair_tail", of_square(log_pair_tail), [0, 4 * ratio_squared], lambda z: 4096 * z * z
    )
    log2_ratio = of_square(lambda s: 2 * mp.atanh(s) / (s * mp.ln2))
    yield Fit("log2_for_powf", log2_ratio, [0, ratio_squared], None, double, bits=37)
    yield Fit("rcbrt_guess", lambda m: 1 / mp.cbrt(m), [1, 2], bits=13)

    yield odd_tail("sin_tail", mp.sin, eighth_turn)
    cos_tail = of_square(lambda x: (mp.cos(x) - 1) / x**2)
    yield Fit("cos_tail", cos_tail, [0, eighth_turn**2], lambda z: z)
    yield odd_tail("tan_tail", mp.tan, eighth_turn)
    sinpi_tail = of_square(lambda x: (mp.sinpi(x) - mp.pi * x) / x**3)
    yield Fit("sinpi_tail", sinpi_tail, [0, 1 / 16], lambda z: z / 3)
    yield Fit("cospi_tail", of_square(lambda x: (mp.cospi(x) - 1) / x**2), [0, 1 / 16], lambda z: z)
    yield odd_tail("asin_tail", mp.asin, 0.5)
    yield odd_tail("atan_tail", mp.atan, 1)
    yield odd_tail("sinh_tail", mp.sinh, 1)
    yield odd_tail("tanh_tail", mp.tanh, 1)

    yield Fit("erf_tail", of_square(lambda x: mp.erf(x) / x - 1), [0, 1], lambda _: 1)
    for kind, saturation in ("float", 4), ("double", 6):
        yield Fit("log_erfc", lambda x: mp.log(mp.erfc(x)), [1, saturation], mp.erfc, (kind,), 1)
    yield Fit("erfcx_tail", erfcx_tail, [-1, 1], lambda _: 1)
    yield Fit("erfinv_middle", lambda w: erfinv_of_log(w) - 1, [0, 4], lambda _: 1, origin=None)
    for kind, bounds in ("float", [2, 4, 10.2]), ("double", [2, 3, 5, 11, 27.3]):
        yield Fit(
            "erfinv_outer",
            lambda s: erfinv_of_log(s * s) - s,
            bounds,
            lambda s: 1 / s,
            (kind,),
            None,
        )

    yield Fit("lgamma_near_zeros", mp.loggamma, [0.75, 1.5, 2.5], None, double, None, (1, 2))
    yield Fit("stirling_tail", of_square(stirling_tail), [0, 0.01], None, double)
    yield from bessel_fits(0)
    yield from bessel_fits(1)


def constants() -> Iterator[str]:
    values = {
        "pi": mp.pi,
        "half_pi": mp.pi / 2,
        "two_over_pi": 2 / mp.pi,
        "ln2": mp.ln2,
        "ln10": mp.ln10,
        "log2_e": 1 / mp.ln2,
        "log10_e": 1 / mp.ln10,
        "root_two": mp.sqrt(2),
        "root_half": mp.sqrt(0.5),
        "one_over_root_pi": 1 / mp.sqrt(mp.pi),
        "log_root_two_pi": mp.log(2 * mp.pi) / 2,
        "one_twelfth": mp.mpf(1) / 12,
    }
    yield "namespace { /* or clang keeps them in every program */"
    for name, value in values.items():
        parts: list[float] = []
        for _ in range(3):
            parts.append(rounded(value - mp.fsum(parts), "double"))
        listed = ", ".join(literal(part, "double") for part in parts)
        yield f"template <class T> constexpr Constant<T> {name}{{{listed}}};"
    yield "} // namespace"

    words = 20
    with mp.workprec(64 * words + 64):
        bits = int(mp.ldexp(2 / mp.pi, 64 * (words - 1)))
    listed = ", ".join(f"{bits >> 64 * i & 2**64 - 1:#018x}" for i in reversed(range(words)))
    yield (
        "\n/* The binary digits of 2/pi, after one word of zeros. "
        "Const would take constant memory. */"
    )
    yield f"static __device__ uint64_t two_over_pi_bits[] = {{{listed}}};"


def main() -> None:
    print("/* Written by fit.py, which says what each polynomial stands for. */")
    print('#pragma once\n\n#include "primitives.h"\n\nnamespace math {\n')
    print("\n".join(constants()))
    for fit in fits():
        for kind in fit.types:
            print("\n" + "\n".join(definition(fit, kind)), flush=True)
    print("\n} // namespace math")


if __name__ == "__main__":
    main()
