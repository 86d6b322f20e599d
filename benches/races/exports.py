"""Reads the files that Muslin writes."""

import re
from pathlib import Path

import numpy as np

from accuracy import Indices, Points


def obj(path: Path) -> tuple[Points, Indices]:
    lines = [line.split() for line in path.read_text().splitlines()]
    faces = [[int(corner.split("/")[0]) - 1 for corner in line[1:]] for line in lines if line[:1] == ["f"]]
    return np.array([line[1:] for line in lines if line[:1] == ["v"]], np.float64), np.array(faces, np.int32)


def csv(path: Path) -> Points:
    """The positions of each step in turn."""
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(3, 6))


def usd_mesh(path: Path, name: str) -> tuple[Points, Indices]:
    """The poses of a mesh of triangles that deforms but has no transform, and its faces."""
    prim = path.read_text().split(f'def Mesh "{name}"')[1].split("def Mesh")[0]
    samples = prim.split("points.timeSamples = {")[1].split("}")[0]
    corners = prim.split("faceVertexIndices = [")[1].split("]")[0]
    poses = [re.sub(r"[()]", "", pose).split(",") for pose in re.findall(r"\[(.*)\]", samples)]
    return np.array(poses, np.float64).reshape(len(poses), -1, 3), np.array(corners.split(","), np.int32).reshape(-1, 3)
