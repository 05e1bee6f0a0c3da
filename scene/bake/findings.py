"""Tells the user where the game will not show the colours that Blender renders."""

from collections.abc import Iterable, Iterator, Sequence

from ...core.atlas.layout import LARGEST_ATLAS
from ...core.model.model import Part
from ...core.model.shading import UNPAINTED, Origin, Shading
from ...core.report import codes
from ...core.report.findings import Finding
from ...core.report.templates import listed
from .usage import Usage


def without_texture(
    armature: str, parts: Sequence[Part], has_one_texture: bool = True, may_repeat: bool = False
) -> Iterator[Finding]:
    """Yield a finding for all that an export which ships no texture would have had to bake.

    `has_one_texture` says whether the game draws all the parts with one. With `may_repeat`, UVs outside their
    image are known to be right for the game.
    """
    usage = Usage(parts)
    if usage.is_unpainted:
        return
    yield from mapping_findings(usage)
    if has_one_texture and len(usage.image_ids) > 1:
        template = "The model uses the images {images}, but the game will draw all of it with one."
        args = {"images": listed(image.name for image in usage.images())}
        yield codes.SEVERAL_TEXTURES(template, args=args, object=armature)
    for shading in usage.shadings:
        if shading is UNPAINTED:
            template = '"{object}" has faces without a material, which will show the model\'s texture in the game.'
            name = usage.first_user(shading)
            yield codes.NO_MATERIAL(template, args={"object": name}, object=name)
        elif not (shading.is_straight or shading.mapping_node):
            template = (
                'The colours of the material "{material}" are not those of an image. This export writes no texture, '
                "so the game will not show them."
            )
            yield codes.COLOURS_NOT_BAKED(template, args={"material": shading.name}, object=usage.first_user(shading))
    if not may_repeat:
        for shading, part in usage.repeating.items():
            yield codes.TEXTURE_MAPPING(
                'The UVs of "{object}" leave the image of the material "{material}". This export keeps them, so the '
                "texture may lie differently in the game.",
                args={"object": part.name, "material": shading.name},
                remedy="Move the UVs inside the image, or export a pack, which bakes a texture.",
                object=part.name,
            )


def mapping_findings(usage: Usage) -> Iterator[Finding]:
    """Yield a warning for each material whose image does not lie as the exported UVs say."""
    for shading in usage.shadings:
        if shading.mapping_node:
            template = (
                'The material "{material}" maps its image through the node "{node}". This export keeps the UVs as '
                "they are, so the texture may lie differently in the game."
            )
            args = {"material": shading.name, "node": shading.mapping_node}
            yield codes.TEXTURE_MAPPING(template, args=args, object=usage.first_user(shading))
    for shading, part in usage.lacking_inputs.items():
        if shading.exported_uvs in part.missing_inputs:
            yield codes.TEXTURE_MAPPING(
                'The material "{material}" reads the UV map "{name}", which "{object}" does not have. The game will '
                "use the render UV map, and so look different.",
                args={"material": shading.name, "name": shading.uv_map, "object": part.name},
                remedy="In the material's UV Map node, choose a UV map that the object has.",
                object=part.name,
            )


def unbakeable(usage: Usage, shadings: Iterable[Shading]) -> Iterator[Finding]:
    """Yield a warning for each of these baked materials whose look a texture cannot hold."""
    for shading in shadings:
        if shading.changing_nodes:
            template = (
                'The look of the material "{material}" changes with the view, the light or the time, through {nodes}. '
                "The game will show one fixed texture."
            )
            args = {"material": shading.name, "nodes": listed(shading.changing_nodes)}
            yield codes.CANNOT_BAKE(template, args=args, object=usage.first_user(shading))
        if shading.rough_nodes:
            template = (
                'The material "{material}" reads the shape of the scene through {nodes}. That is baked only roughly, '
                "so the game may show other colours."
            )
            remedy = "Bake the material to an image with Render > Bake, and use that image."
            args = {"material": shading.name, "nodes": listed(shading.rough_nodes)}
            yield codes.CANNOT_BAKE(template, args=args, remedy=remedy, object=usage.first_user(shading))
        if part := usage.lacking_inputs.get(shading):
            yield from _instance_attributes(shading, part)


def _instance_attributes(shading: Shading, part: Part) -> Iterator[Finding]:
    for shader_input in shading.inputs:
        if shader_input.origin is Origin.INSTANCER_PROPERTY and shader_input in part.missing_inputs:
            yield codes.CANNOT_BAKE(
                'The material "{material}" reads the attribute "{name}" of the instances of "{object}". That cannot '
                "be baked, so the game will show the colours that a value of zero gives.",
                args={"material": shading.name, "name": shader_input.name, "object": part.name},
                remedy="End the Geometry Nodes with Realize Instances, and set the Attribute node's Type to Geometry.",
                object=part.name,
            )


def faces_on_the_image(parts: Sequence[Part]) -> Iterator[Finding]:
    """Yield a warning for each object whose faces without a material will show the model's only image."""
    for name in dict.fromkeys(part.name for part in parts if UNPAINTED in part.used_shadings()):
        yield codes.COLOURS_NOT_BAKED(
            '"{object}" has faces without a material. Blender shows them grey, but the game will show the image.',
            args={"object": name},
            remedy="Give them the material of the other faces, or a material of their own, which is then baked.",
            object=name,
        )


def not_baked(armature: str, reason: str) -> Finding:
    """Return the warning that no texture could be baked. `reason` is a whole sentence."""
    return codes.CANNOT_BAKE(
        'The materials of "{armature}" cannot be baked, so the game will show other colours. {reason}',
        args={"armature": armature, "reason": reason},
        remedy="Enable Cycles under Edit > Preferences > Add-ons, or give the model one image that is read straight.",
        object=armature,
    )


def reduced(armature: str) -> Finding:
    """Return the warning that the atlas is coarser than the model's paint."""
    return codes.CANNOT_BAKE(
        'The paint of "{armature}" does not fit on {size} by {size} texels, so the game will show it coarser.',
        args={"armature": armature, "size": LARGEST_ATLAS},
        remedy="Use smaller images or repeat them less often. Check the model's scale, as one unit is 16 pixels.",
        object=armature,
    )


def shared_texels(part: str) -> Finding:
    """Return the warning that faces of an imported entity want different colours in the same texels."""
    return codes.CANNOT_BAKE(
        'Faces of "{object}" share texels with faces of other colours. An imported entity keeps its UVs, so the game '
        "will show the others' colours there.",
        args={"object": part},
        remedy="In the UV Editor, move the faces to a free part of the texture.",
        object=part,
    )


def images_kept_apart(armature: str, names: Sequence[str]) -> Finding:
    """Return the warning that an imported entity has several images."""
    return codes.SEVERAL_TEXTURES(
        "The imported entity uses the images {images}, but the game will draw all of it with the first.",
        args={"images": listed(names)},
        remedy="Click Unwrap in the Tools panel, which gathers the paint into one image.",
        object=armature,
    )
