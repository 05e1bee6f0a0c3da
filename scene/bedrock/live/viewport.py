"""Paints an exported model into the 3D view with Blender's `gpu` module."""

from typing import Any

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ....core.formats.bedrock.geometry.triangles import TriangleModel
from ....core.linalg.arrays import Floats, affine, floats
from ....core.model.look import Look
from .figure import Coat

_FLOOR_BLOCKS = 8
"""How far the floor's grid reaches from the model."""
_FLOOR_COLOUR = (0.5, 0.5, 0.5, 0.15)
_GAMMA = 2.2
"""Blender takes the colours of an overlay as linear, and shows them with this gamma."""
_LOOKS = list(Look)
_INSET = 1e-4
"""How far a triangle's UVs are drawn in, since on its very edge rounding would show the texel beside it."""

# The texture "bones" has a row of three texels for each bone, which are the top rows of its matrix. A last row has
# the settings of the material. The colours follow `core.render.finish`.
_VERTEX_PROGRAM = """
void main() {
    for (int axis = 0; axis < 3; axis++) {
        place[axis] = dot(texelFetch(bones, ivec2(axis, int(bone)), 0), vec4(position, 1.0));
    }
    on_texture = uv * uv_motion.zw + uv_motion.xy;
    gl_Position = to_screen * vec4(place, 1.0);
}
"""
_FRAGMENT_PROGRAM = """
void main() {
    vec3 normal = cross(dFdx(place), dFdy(place));
    normal /= max(length(normal), 1e-30);
    int last_row = textureSize(bones, 0).y - 1;
    vec4 material = texelFetch(bones, ivec2(0, last_row), 0);
    vec4 lighting = texelFetch(bones, ivec2(1, last_row), 0);
    int look = int(material.x);
    ivec2 size = textureSize(skin, 0);
    vec4 texel = texelFetch(skin, min(ivec2(fract(on_texture) * vec2(size)), size - 1), 0);

    float cover = 1.0;
    if (look == LOOK_BLEND || look == LOOK_ALPHA_TEST) {
        cover = texel.a == 0.0 || texel.a < material.y ? 0.0 : look == LOOK_BLEND ? texel.a * tint.a : 1.0;
    } else if (look == LOOK_EMISSIVE_ALPHA_TEST) {
        cover = dot(texel, vec4(1.0)) > 0.0 ? 1.0 : 0.0;
    }
    if (cover <= 0.0) {
        discard;
    }

    vec3 shown = texel.rgb * mix(tint.rgb, 1.0 + (tint.rgb - 1.0) * texel.a, material.z);
    shown = mix(shown, overlay.rgb, clamp(overlay.a, 0.0, 1.0));
    float light = lighting.y * mix(dot(normal * normal, vec3(0.7, 0.85, 1.0)), 1.0, lighting.x);
    if (look == LOOK_EMISSIVE || look == LOOK_EMISSIVE_ALPHA_TEST) {
        light = mix(1.0, light, texel.a);
    }
    shown = clamp(shown * light, 0.0, 1.0);
    colour = vec4(pow(shown, vec3(GAMMA)), min(cover, 1.0));
}
"""


class Painter:
    """Holds what the graphics card needs of one exported model. It can be made only while Blender draws."""

    def __init__(self) -> None:
        self._shader = _new_shader()
        self._batches: dict[TriangleModel, Any] = {}
        self._skins: dict[int, tuple[Floats, Any]] = {}
        """Each picture and its texture, by the picture's `id`."""
        self._line_shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        steps = range(-_FLOOR_BLOCKS, _FLOOR_BLOCKS + 1)
        ends = [(step, end, 0) for step in steps for end in (-_FLOOR_BLOCKS, _FLOOR_BLOCKS)]
        lines: Any = {"pos": [*ends, *((y, x, z) for x, y, z in ends)]}
        self._floor = batch_for_shader(self._line_shader, "LINES", lines)

    def cover_scene(self, to_world: Floats, background: tuple[float, ...]) -> None:
        """Paint the whole view in an RGB colour, with a floor of blocks under the model."""
        gpu.state.depth_mask_set(True)
        gpu.state.active_framebuffer_get().clear(color=(*(value**_GAMMA for value in background), 1.0), depth=1.0)
        gpu.state.depth_mask_set(False)
        gpu.state.blend_set("ALPHA")
        with gpu.matrix.push_pop():  # type: ignore[attr-defined]
            gpu.matrix.multiply_matrix(Matrix(to_world.tolist()))
            self._line_shader.bind()
            self._line_shader.uniform_float("color", _FLOOR_COLOUR)
            self._floor.draw(self._line_shader)
        gpu.state.blend_set("NONE")

    def paint(self, coats: list[Coat], to_world: Floats) -> None:
        """Draw the coats of one frame. `to_world` has shape (4, 4), and places the model's space in the scene."""
        to_screen = gpu.matrix.get_projection_matrix() @ gpu.matrix.get_model_view_matrix() @ Matrix(to_world.tolist())
        self._shader.bind()
        self._shader.uniform_float("to_screen", to_screen)
        gpu.state.depth_test_set("LESS_EQUAL")
        try:
            # What is see-through comes last, and hides nothing.
            for coat in sorted(coats, key=lambda coat: coat.dress.finish.traits.look is Look.BLEND):
                self._paint_coat(coat)
        finally:
            gpu.state.blend_set("NONE")
            gpu.state.face_culling_set("NONE")
            gpu.state.depth_mask_set(False)
            gpu.state.depth_test_set("NONE")

    def _paint_coat(self, coat: Coat) -> None:
        dress = coat.dress
        shader, finish, traits = self._shader, dress.finish, dress.finish.traits
        blends = traits.look is Look.BLEND
        gpu.state.depth_mask_set(not blends)
        gpu.state.blend_set(("ADDITIVE" if traits.adds else "ALPHA") if blends else "NONE")
        gpu.state.face_culling_set("BACK" if traits.culls else "NONE")

        # The corners of a bone that is not shown all fall on one point.
        rows = np.zeros((len(coat.matrices) + 1, 3, 4), np.float32)
        rows[:-1][dress.is_shown] = coat.matrices[dress.is_shown, :3]
        rows[-1, 0, :3] = _LOOKS.index(traits.look), traits.cut_off, traits.masks_tint
        rows[-1, 1, :2] = finish.ignores_lighting, finish.light_multiplier
        bones = _new_texture(rows)
        if id(dress.picture) not in self._skins:
            self._skins[id(dress.picture)] = dress.picture, _new_texture(dress.picture)
        shader.uniform_sampler("bones", bones)
        shader.uniform_sampler("skin", self._skins[id(dress.picture)][1])
        shader.uniform_float("uv_motion", dress.uv_motion)
        shader.uniform_float("tint", finish.tint)
        shader.uniform_float("overlay", finish.overlay)
        self._batch_of(dress.model).draw(shader)

    def _batch_of(self, model: TriangleModel) -> Any:
        if model not in self._batches:
            identities = affine(np.eye(3), np.zeros((len(model.bones.names), 3)))
            columns = {
                "position": model.posed(identities).reshape(-1, 3),
                "uv": (model.uvs + (model.uvs.mean(axis=1, keepdims=True) - model.uvs) * _INSET).reshape(-1, 2),
                "bone": floats(model.bone_of_triangle.repeat(3)),
            }
            content: Any = {name: np.ascontiguousarray(column, np.float32) for name, column in columns.items()}
            self._batches[model] = batch_for_shader(self._shader, "TRIS", content)
        return self._batches[model]


def _new_texture(texels: Any) -> Any:
    """Return a texture of an array with shape (height, width, 4)."""
    height, width = texels.shape[:2]
    values: Any = np.ascontiguousarray(texels, np.float32).ravel()
    buffer = gpu.types.Buffer("FLOAT", [len(values)], values)
    return gpu.types.GPUTexture((width, height), format="RGBA32F", data=buffer)


def _new_shader() -> Any:
    types: Any = gpu.types
    between = types.GPUStageInterfaceInfo("blockrig_live")
    between.smooth("VEC3", "place")
    between.smooth("VEC2", "on_texture")
    info = types.GPUShaderCreateInfo()
    info.push_constant("MAT4", "to_screen")
    for name in ("uv_motion", "tint", "overlay"):
        info.push_constant("VEC4", name)
    info.sampler(0, "FLOAT_2D", "bones")
    info.sampler(1, "FLOAT_2D", "skin")
    info.vertex_in(0, "VEC3", "position")
    info.vertex_in(1, "VEC2", "uv")
    info.vertex_in(2, "FLOAT", "bone")
    info.vertex_out(between)
    info.fragment_out(0, "VEC4", "colour")
    for index, look in enumerate(_LOOKS):
        info.define(f"LOOK_{look.name}", str(index))
    info.define("GAMMA", str(_GAMMA))
    info.vertex_source(_VERTEX_PROGRAM)
    info.fragment_source(_FRAGMENT_PROGRAM)
    return gpu.shader.create_from_info(info)
