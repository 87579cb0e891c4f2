"""The samples that make arrays, against NumPy."""

from pathlib import Path

import numpy as np

import jitrun

SAMPLES = Path(__file__).resolve().parents[2] / "samples"


def test_particles_meet_as_all_pairs_would(target):
    step = jitrun.load_file(SAMPLES / "particles.cpp", target=target).function()
    random = np.random.default_rng(1)
    position, velocity = random.random((1500, 2)), random.normal(size=(1500, 2))
    diameter, dt = 0.05, 0.01
    for _ in range(3):  # Some discs leave the box.
        gaps = position[:, None] - position
        distance = np.linalg.norm(gaps, axis=2)
        touches = (distance > 0) & (distance < diameter)
        push = np.where(touches, (diameter - distance) / np.where(touches, distance, 1), 0)
        expected = velocity + dt * (push[..., None] * gaps).sum(axis=1)
        moved = position + dt * expected
        assert step((position, velocity), diameter, dt) == touches.sum() // 2
        np.testing.assert_allclose(velocity, expected, atol=1e-12)
        np.testing.assert_allclose(position, moved, atol=1e-12)


def test_group_by(target):
    group_by = jitrun.load_file(SAMPLES / "group_by.cpp", target=target).function()
    random = np.random.default_rng(2)
    for size in (0, 1, 300_001):
        keys, values = random.integers(-500, 500, size) ** 5, random.normal(size=size)
        has_key, has_value = random.random((2, size)) < 0.9
        groups = group_by((keys, has_key), (values, has_value), -1)
        kept = has_key & has_value & (values > -1)
        unique, group, counts = np.unique(keys[kept], return_inverse=True, return_counts=True)
        np.testing.assert_array_equal(groups.keys, unique)
        np.testing.assert_array_equal(groups.counts, counts)
        np.testing.assert_allclose(groups.sums, np.bincount(group, values[kept]), atol=1e-9)
