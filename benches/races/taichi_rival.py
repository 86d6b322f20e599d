"""Dust, XPBD cloth with distance bending, or grains, in Taichi: taichi_rival.py cpu|vulkan dust|cloth|pile START RESULT

Kernels have no `-> None`, because Taichi takes that for a type to return, and fails on it.
"""

import itertools
import math
import sys
from collections import defaultdict
from typing import Any

import numpy as np
import taichi as ti
from numpy.typing import NDArray

import rival

BENDING_COMPLIANCE = 1.0


def on_device(values: NDArray[Any]) -> Any:
    field = ti.Vector.field(values.shape[1], ti.i32 if values.dtype == np.int32 else ti.f32, len(values))
    field.from_numpy(np.ascontiguousarray(values))
    return field


def dust() -> None:
    start = rival.dust().T.copy()
    state = on_device(start)

    @ti.kernel
    def advance():  # type: ignore[no-untyped-def]  # noqa: ANN202
        for at in state:
            old = state[at]
            velocity = old[3:] * (1 - rival.DRAG * rival.DT) + ti.Vector([0, rival.GRAVITY * rival.DT, 0])
            position = old[:3] + rival.DT * velocity
            rising = velocity.y * ti.select(position.y < rival.RADIUS, -rival.RESTITUTION, 1.0)
            state[at] = [position.x, ti.max(position.y, rival.RADIUS), position.z, velocity.x, rising, velocity.z]

    rival.race(lambda: state.from_numpy(start), lambda: (advance(), ti.sync()))


def coloured(pairs: list[tuple[int, int]]) -> list[list[tuple[int, int]]]:
    colours: dict[int, list[tuple[int, int]]] = defaultdict(list)
    taken: dict[int, set[int]] = defaultdict(set)
    for a, b in pairs:
        colour = next(free for free in itertools.count() if free not in taken[a] and free not in taken[b])
        colours[colour].append((a, b))
        taken[a].add(colour)
        taken[b].add(colour)
    return list(colours.values())


def cloth() -> None:
    (start, faces), h = rival.cloth(), rival.DT / rival.SUBSTEPS
    wings: dict[tuple[int, int], list[int]] = defaultdict(list)
    for face, at in itertools.product(faces, range(3)):
        wings[min(face[at - 1], face[at]), max(face[at - 1], face[at])].append(face[at - 2])
    colours = coloured(sorted(wings)) + coloured([(far[0], far[1]) for far in wings.values() if len(far) == 2])
    borders = list(itertools.pairwise([0, *itertools.accumulate(map(len, colours))]))
    ends = np.array([pair for colour in colours for pair in colour], np.int32)

    # The sheet is a square metre of equal triangles, hung by the ends of its first row.
    w = 3 * len(faces) / rival.DENSITY / np.bincount(np.ravel(faces))
    pins = np.array([0, math.isqrt(len(start)) - 1])
    w[pins] = 0
    softness = (np.arange(len(ends)) >= len(wings)) * BENDING_COMPLIANCE / h**2
    shares = w[ends] / (w[ends].sum(axis=1) + softness)[:, None]
    rests = np.linalg.norm(start[ends[:, 0]] - start[ends[:, 1]], axis=1)
    reaches = np.linalg.norm(start[:, None] - start[pins], axis=2)

    now, before, links = on_device(start), on_device(start), on_device(ends)
    laws = on_device(np.column_stack([shares, rests]).astype(np.float32))
    tethers = on_device(np.column_stack([start[pins[reaches.argmin(axis=1)]], reaches.min(axis=1)]))
    count = len(start)

    @ti.kernel
    def substep():  # type: ignore[no-untyped-def]  # noqa: ANN202
        for at in range(count):
            tether, x = tethers[at], now[at]
            reach = 2 * x - before[at] + ti.Vector([0, rival.GRAVITY * h * h, 0]) - tether.xyz
            before[at] = x
            now[at] = tether.xyz + reach * ti.min(1.0, tether.w / (reach.norm() + 1e-12))
        for first, last in ti.static(borders):
            for at in range(first, last):
                link, law = links[at], laws[at]
                a, b = now[link.x], now[link.y]
                excess = (b - a) * (1 - law.z / ((b - a).norm() + 1e-12))
                now[link.x], now[link.y] = a + law.x * excess, b - law.y * excess

    def step() -> None:
        for _ in range(rival.SUBSTEPS):
            substep()
        ti.sync()

    rival.race(lambda: (now.from_numpy(start), before.from_numpy(start)), step, now.to_numpy)


def pile() -> None:
    """Jacobi projection over neighbour lists, which serve until a grain has moved half their margin."""
    start, h, diameter = rival.dust()[:3].T.copy(), rival.DT / rival.PILE_SUBSTEPS, 2 * rival.RADIUS
    reach, count, in_cell, in_list = diameter + rival.RADIUS, len(start), 16, 40
    now, before, ahead, listed_at = (on_device(start) for _ in range(4))
    shape = tuple(int(side / reach) + 3 for side in rival.BOX)
    crowds, cells = ti.field(ti.i32, shape), ti.field(ti.i32, (*shape, in_cell))
    lengths, lists, is_stale = ti.field(ti.i32, count), ti.field(ti.i32, (count, in_list)), ti.field(ti.i32, ())

    @ti.kernel
    def search():  # type: ignore[no-untyped-def]  # noqa: ANN202
        for cell in ti.grouped(crowds):
            crowds[cell] = 0
        for at in now:
            home = ti.cast(now[at] / reach, ti.i32) + 1
            cells[home, ti.min(ti.atomic_add(crowds[home], 1), in_cell - 1)] = at
        for at in now:
            x, found = now[at], 0
            for offset in ti.grouped(ti.ndrange(3, 3, 3)):
                cell = ti.cast(x / reach, ti.i32) + offset
                for nth in range(ti.min(crowds[cell], in_cell)):
                    other = cells[cell, nth]
                    if other != at and found < in_list and (now[other] - x).norm_sqr() < reach * reach:
                        lists[at, found] = other
                        found += 1
            lengths[at], listed_at[at] = found, x
        is_stale[None] = 0

    @ti.kernel
    def substep():  # type: ignore[no-untyped-def]  # noqa: ANN202
        for at in now:
            ahead[at] = 2 * now[at] - before[at] + ti.Vector([0, rival.GRAVITY * h * h, 0])
            before[at] = now[at]
        for at in now:
            x, push, touching = ahead[at], ti.Vector([0.0, 0.0, 0.0]), 0.0
            for nth in range(lengths[at]):
                span = x - ahead[lists[at, nth]]
                if span.norm_sqr() < diameter * diameter:
                    push += span * (diameter / (span.norm() + 1e-12) - 1)
                    touching += 1
            now[at] = ti.math.clamp(x + push / ti.max(touching, 2), rival.RADIUS, ti.Vector(rival.BOX) - rival.RADIUS)
            if (now[at] - listed_at[at]).norm_sqr() > (rival.RADIUS / 2) ** 2:
                is_stale[None] = 1

    def step() -> None:
        for _ in range(rival.PILE_SUBSTEPS):
            if is_stale[None]:
                search()
            substep()
        ti.sync()

    rival.race(lambda: (now.from_numpy(start), before.from_numpy(start), search()), step, now.to_numpy)


ti.init(arch=getattr(ti, sys.argv[1]), enable_fallback=False, offline_cache=False)
{"dust": dust, "cloth": cloth, "pile": pile}[sys.argv[2]]()
