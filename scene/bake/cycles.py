"""Has Cycles bake a `Canvas` in a temporary scene. Everything that this adds to the file is removed again."""

import io
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.atlas.canvas import Canvas
from ...core.cache import store
from ...core.cache.digests import Digester
from ...core.linalg.arrays import Floats
from ..paint.images import linear_to_srgb
from ..state.paint import material_state
from ..state.values import UnknownStateError
from . import emitters

_STANDARD_OUTPUT = 1


class CannotBakeError(Exception):
    """Blender has not baked. The argument is a whole sentence that says why."""


def bake(canvas: Canvas, frame: int, digester: Digester | None) -> Floats:
    """Return the canvas as RGBA from 0 to 1, with shape (height, width, 4) and the top row first.

    Keyed values of materials are those of `frame`. Texels that no polygon covers are clear. With a `digester`, the
    cache is used.
    """
    key = _cache_key(canvas, digester) if digester else None
    stored = store.read(key) if key else None
    if stored:
        texels = np.frombuffer(zlib.decompress(stored), dtype=np.uint8).reshape(*canvas.size[::-1], 4)
    else:
        texels = _baked_texels(canvas, frame)
        if key:
            store.write(key, zlib.compress(texels.tobytes(), 1))
    return np.asarray(texels.astype(np.float32) / 255)


def _cache_key(canvas: Canvas, digester: Digester) -> str | None:
    materials = {material.session_uid: material for material in bpy.data.materials}
    try:
        states = [[each.inputs, material_state(materials.get(each.material_id))] for each in canvas.shadings]
    except UnknownStateError:
        return None
    # The shadings have ids that last only until the file is closed.
    return digester.key(replace(canvas, shadings=[]), states)


def _baked_texels(canvas: Canvas, frame: int) -> Any:
    """Return the bytes that the PNG file will hold."""
    width, height = canvas.size
    with ExitStack() as undo:
        # Each removal makes Blender visit the whole file, so all that is made here is removed in one go.
        made: list[Any] = []
        undo.callback(bpy.data.batch_remove, made)
        scene = _new_scene(undo, frame)
        target: Any = bpy.data.images.new("Blockrig", width, height, alpha=True, float_buffer=True, is_data=True)
        made.append(target)
        target.generated_color = (0, 0, 0, 0)
        originals = {material.session_uid: material for material in bpy.data.materials}
        exact_images: dict[Any, Any] = {}
        materials = [
            emitters.new_emitter(made, originals.get(shading.material_id), shading, frame, target, exact_images)
            for shading in canvas.shadings
        ]
        obj = bpy.data.objects.new("Blockrig", _new_mesh(made, canvas, materials))
        made.append(obj)
        scene.collection.objects.link(obj)
        _run(scene, obj)
        baked = np.empty((height, width, 4), dtype=np.float32)
        target.pixels.foreach_get(baked.ravel())

    colour, alpha = emitters.decoded(np.nan_to_num(baked[..., :3], copy=False))
    baked[..., :3] = linear_to_srgb(colour.clip(0, 1))
    baked[..., 3] *= alpha
    return np.rint(baked[::-1].clip(0, 1) * 255).astype(np.uint8)


def _new_scene(undo: ExitStack, frame: int) -> Any:
    scene: Any = bpy.data.scenes.new("Blockrig")
    undo.callback(bpy.data.scenes.remove, scene)
    if not hasattr(scene, "cycles"):
        raise CannotBakeError("The add-on Cycles is switched off.")
    scene.render.engine = "CYCLES"
    scene.frame_current = frame
    # The first sample is at the centre of its texel. More would blur the texels, and mix the encoded alphas.
    scene.cycles.samples = 1
    scene.cycles.use_adaptive_sampling = False
    scene.cycles.use_denoising = False
    scene.cycles.device = "CPU"
    return scene


def _new_mesh(made: list[Any], canvas: Canvas, materials: list[Any]) -> Any:
    mesh: Any = bpy.data.meshes.new("Blockrig")
    made.append(mesh)
    count = len(canvas.points)
    mesh.vertices.add(count)
    mesh.loops.add(count)
    mesh.polygons.add(len(canvas.totals))
    mesh.vertices.foreach_set("co", canvas.points.astype(np.float32).ravel())
    mesh.loops.foreach_set("vertex_index", np.arange(count, dtype=np.int32))
    mesh.polygons.foreach_set("loop_start", (np.cumsum(canvas.totals) - canvas.totals).astype(np.int32))
    for material in materials:
        mesh.materials.append(material)
    mesh.polygons.foreach_set("material_index", canvas.shading_of_polygon.astype(np.int32))
    mesh.update(calc_edges=True)
    mesh.uv_layers.new(do_init=False).uv.foreach_set("vector", canvas.uvs.astype(np.float32).ravel())
    for index in range(canvas.inputs.shape[1]):
        attribute = mesh.attributes.new(emitters.attribute_name(index), "FLOAT_VECTOR", "POINT")
        attribute.data.foreach_set("vector", canvas.inputs[:, index].astype(np.float32).ravel())
    return mesh


def _run(scene: Any, obj: Any) -> None:
    context: Any = bpy.context
    members = {"scene": scene, "view_layer": scene.view_layers[0], "active_object": obj, "object": obj}
    try:
        with context.temp_override(**members, selected_objects=[obj], selected_editable_objects=[obj]), _silenced():
            result = bpy.ops.object.bake(type="EMIT", margin=0, use_clear=False, target="IMAGE_TEXTURES")
    except RuntimeError as error:
        raise CannotBakeError(f"Blender says: {str(error).strip().removeprefix('Error: ').rstrip('.')}.") from error
    if "FINISHED" not in result:
        raise CannotBakeError("Blender has cancelled the bake.")


@contextmanager
def _silenced() -> Iterator[None]:
    """Drop what Blender prints, which is its progress and the advice to save an image that is about to be removed."""
    with ExitStack() as undo:
        # A program with a window may have no standard output.
        with suppress(OSError):
            saved = os.dup(_STANDARD_OUTPUT)
            undo.callback(os.close, saved)
            undo.callback(os.dup2, saved, _STANDARD_OUTPUT)
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), _STANDARD_OUTPUT)
        undo.enter_context(redirect_stdout(io.StringIO()))
        yield
