"""The cases that the benchmarks measure."""

from typing import NamedTuple


class Case(NamedTuple):
    """One kind of work, which is a method of each contender, on a scene of this size."""

    label: str
    work: str
    bones: int = 20
    cubes: int = 20
    frames: int = 0
    clips: int = 1
    has_ik: bool = False
    peer: str = ""


_CLIPS = {
    "biped": {"frames": 100},
    "big": {"bones": 100, "cubes": 1000, "frames": 200},
    "IK": {"frames": 100, "has_ik": True},
}
COMPARED = [
    Case("Geometry export, 1,000 cubes", "geometry", 100, 1000, peer="mcblend"),
    Case("Geometry import, 100 cubes", "import_geometry", 30, 100, peer="mcblend"),
    Case("Geometry import, 1,000 cubes", "import_geometry", 100, 1000, peer="mcblend"),
    Case("Separate Cubes, 1,000", "separate_cubes", 100, 1000, peer="mcblend"),
    Case("Unwrap, 100 cubes", "unwrap", 30, 100, peer="mcblend"),
    *(Case(f"Bedrock clip, {name}", "bedrock_clip", peer="mcblend", **scene) for name, scene in _CLIPS.items()),
    *(Case(f"Epic Fight clip, {name}", "epic_clip", peer="epic", **scene) for name, scene in _CLIPS.items()),
    Case("Skinned mesh, 10,000 quads", "skinned_mesh", cubes=10_000, peer="epic"),
    Case("The big model with its clip", "whole_model", **_CLIPS["big"]),
]

BAKED = Case("200 cubes with ten materials", "baked_pack", 20, 200)
TEXTURED = [
    Case("200 cubes with one image", "textured_pack", 20, 200),
    Case("1,000 cubes with one image", "textured_pack", 100, 1000),
]
"""These need no baking. The first has the cubes of `BAKED`."""

_ON_CUBES = ("geometry", "import_geometry", "check", "check_files", "separate_cubes", "unwrap")
_ON_CUBES += ("fix_uv", "inflate", "snap_to_pixels", "make_cuboid", "skinned_mesh")
_ON_CLIPS = ("whole_model", "epic_clip", "import_clips", "check", "check_files")
SCALED = [
    *(("cubes", Case(work, work, 100, 1000)) for work in _ON_CUBES),
    *(("bones", Case(work, work, 100, 100, frames=30)) for work in _ON_CLIPS),
    *(("frames", Case(work, work, 10, 10, frames=1000)) for work in _ON_CLIPS),
    *(("clips", Case(work, work, 10, 10, frames=20, clips=50)) for work in _ON_CLIPS),
    *(("clips", Case(work, work, clips=50)) for work in ("import_java_pack", "check_java_pack")),
]
"""Each is measured as it is, and with ten times as many of one thing."""

LONG_CLIPS = (
    "bedrock 8000 10",
    "bedrock 8000 10 IK",
    "epicfight 8000 10",
    "bedrock 50000 100",
    "epicfight 50000 100",
    "bedrock 50000 10",
)
"""The arguments of `long_clip.py`."""
