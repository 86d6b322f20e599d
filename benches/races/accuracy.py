"""Measures of accuracy. Each is taken from positions alone, so the same code judges both sides of a race."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

Points = NDArray[np.float64]
Indices = NDArray[np.int32]


def edges_of(faces: Indices) -> Indices:
    ends = np.stack([faces, np.roll(faces, 1, axis=1)], axis=2).reshape(-1, 2)
    return np.unique(np.sort(ends), axis=0)


def mean_strain(points: Points, rest: Points, faces: Indices) -> float:
    a, b = edges_of(faces).T
    lengths, rest_lengths = (np.linalg.norm(shape[a] - shape[b], axis=1) for shape in (points, rest))
    return float(np.abs(lengths / rest_lengths - 1).mean())


def piercings(segments: Points, triangles: Points) -> tuple[Indices, Indices]:
    """The numbers of the segment and of the triangle, in each pair where one passes through the other."""
    is_near = np.ones((len(segments), len(triangles)), bool)
    for axis in range(3):
        is_near &= segments[..., axis].min(axis=1)[:, None] <= triangles[..., axis].max(axis=1)
        is_near &= segments[..., axis].max(axis=1)[:, None] >= triangles[..., axis].min(axis=1)
    segment, triangle = np.argwhere(is_near).astype(np.int32).T
    (p, q), (a, b, c) = segments[segment].swapaxes(0, 1), triangles[triangle].swapaxes(0, 1)

    def side(origin: Points, u: Points, v: Points, w: Points) -> Points:
        signs: Points = np.sign(np.sum(np.cross(u - origin, v - origin) * (w - origin), axis=1))
        return signs

    spans_the_plane = side(a, b, c, p) * side(a, b, c, q) < 0
    is_within = np.abs(side(p, q, a, b) + side(p, q, b, c) + side(p, q, c, a)) == 3
    return segment[spans_the_plane & is_within], triangle[spans_the_plane & is_within]


def self_crossings(points: Points, faces: Indices) -> int:
    """How many edges pass through a triangle with which they share no vertex."""
    edges = edges_of(faces)
    edge, face = piercings(points[edges], points[faces])
    is_apart = (edges[edge][:, :, None] != faces[face][:, None]).all(axis=(1, 2))
    return len(set(edge[is_apart]))


def crossings_between(points: Points, faces: Indices, other_points: Points, other_faces: Indices) -> int:
    """How many edges of either mesh pass through the other."""
    ours, _ = piercings(points[edges_of(faces)], other_points[other_faces])
    theirs, _ = piercings(other_points[edges_of(other_faces)], points[faces])
    return len(set(ours)) + len(set(theirs))


def neighbours(points: Points, reach: float) -> tuple[Indices, Points]:
    """Each pair within reach, and its distance as a share of that."""
    pairs = KDTree(points).query_pairs(reach, output_type="ndarray")
    return pairs, np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1) / reach


def mean_overlap(points: Points, radius: float) -> float:
    return float(1 - neighbours(points, 2 * radius)[1].mean())


def mean_compression(points: Points, radius: float) -> float:
    """How far the density is over that of rest, where a particle fills (2 radius)³.

    The kernel is poly6, which neither side solves with. Over three spacings it would read 0.2% for a lattice at rest.
    """
    spacings = 4
    pairs, distances = neighbours(points, spacings * 2 * radius)
    weights = 1 + np.bincount(pairs.ravel(), np.repeat((1 - distances**2) ** 3, 2), len(points))
    return float(np.maximum(weights * 315 / (64 * np.pi * spacings**3) - 1, 0).mean())


def front(points: Points) -> float:
    """How far a liquid has run along X, less its foremost drops."""
    return float(np.quantile(points[:, 0], 0.995))


def box_overlaps(boxes: Points, half_size: float) -> Points:
    """The depth of each pair of equal cubes that overlap, by the separating axis test. Each is a centre and three axes."""
    first, second = KDTree(boxes[:, 0]).query_pairs(2 * half_size * 3**0.5, output_type="ndarray").T
    ours, theirs = boxes[first, 1:], boxes[second, 1:]
    across = np.cross(ours[:, :, None], theirs[:, None]).reshape(-1, 9, 3)
    lengths = np.linalg.norm(across, axis=2, keepdims=True)
    # Parallel edges give no axis of their own.
    across = np.where(lengths > 1e-3, across / np.maximum(lengths, 1e-3), ours[:, :1])
    axes = np.concatenate([ours, theirs, across], axis=1)
    reach = half_size * np.abs(np.einsum("pai,pbi->pab", axes, np.concatenate([ours, theirs], axis=1))).sum(axis=2)
    depths: Points = (reach - np.abs(np.einsum("pai,pi->pa", axes, boxes[first, 0] - boxes[second, 0]))).min(axis=1)
    return depths[depths > 0]
