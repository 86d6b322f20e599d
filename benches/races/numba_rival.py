"""Dust as the barest loop that will do, which only memory holds back."""

import numba
import numpy as np

import rival
from rival import Floats

H, FALL, KEPT = np.float32(rival.DT), np.float32(rival.GRAVITY * rival.DT), np.float32(1 - rival.DRAG * rival.DT)
FLOOR, REBOUND = np.float32(rival.RADIUS), np.float32(-rival.RESTITUTION)


@numba.njit(parallel=True, fastmath=True)
def step(x: Floats, y: Floats, z: Floats, u: Floats, v: Floats, w: Floats) -> None:
    for at in numba.prange(x.size):
        u[at] *= KEPT
        w[at] *= KEPT
        x[at] += H * u[at]
        z[at] += H * w[at]
        rising = v[at] * KEPT + FALL
        reached = y[at] + H * rising
        v[at] = rising if reached >= FLOOR else REBOUND * rising
        y[at] = max(FLOOR, reached)


start = rival.dust()
state = start.copy()
rival.race(lambda: np.copyto(state, start), lambda: step(*state))
