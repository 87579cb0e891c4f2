"""Finds the rows, so that a new area is one more file under rows/."""

import importlib
import pkgutil
from dataclasses import dataclass

import bench.rows
from bench.driver.row import Row, Summary


@dataclass(frozen=True)
class Area:
    title: str
    rows: list[Row | Summary]


def find_areas() -> list[Area]:
    areas = []
    for found in pkgutil.iter_modules(bench.rows.__path__):
        module = importlib.import_module(f"bench.rows.{found.name}")
        title = (module.__doc__ or found.name).splitlines()[0].removesuffix(".")
        areas.append(Area(title, module.ROWS))
    return areas
