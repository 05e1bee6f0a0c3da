"""Updates the textures and the material instances of an imported block in the pack that it came from."""

from collections.abc import Collection

from ....core.files.file_set import FileSet
from ....core.files.json_node import Node
from ....core.files.pack_writer import PackWriter
from ....core.formats.bedrock.behavior.block import block as block_file
from ....core.formats.bedrock.geometry import block_limits
from ....core.formats.bedrock.geometry.write import material_instances
from ....core.formats.bedrock.identifiers import model_name
from ....core.formats.bedrock.pack.blocks import ANY_FACE, BLOCK_ROOT, INSTANCES, TERRAIN, terrain_paths
from ....core.formats.bedrock.pack.vanilla_names import is_supplied
from ....core.report import codes
from ....core.report.findings import Report
from ..converted import ConvertedModel, PackSettings, vertices_of
from ..textures import put_texture
from .destination import PackOnDisk
from .mob_behavior import second_definition
from .texture_files import is_writable, put_back


def update(
    model: ConvertedModel,
    settings: PackSettings,
    resources: PackWriter,
    behavior_pack: PackWriter | None,
    files: FileSet,
    report: Report,
) -> list[str]:
    """Write what has changed in the block's paint, and return the paths of the textures that are new."""
    imported, on_disk, game_id = model.imported, PackOnDisk(files.root), settings.game_id
    # Other blocks may share a texture. So neither an atlas nor new paint on one of the game's own takes its place.
    in_place = [
        each
        for each in imported.textures
        if is_writable(each.path)
        and not each.image.layout
        and (on_disk.texture(each.path) or not is_supplied(each.path))
    ]
    put_back(model, in_place, resources, files, report)
    moved = {each.path for each in imported.textures if each.is_repainted} - {each.path for each in in_place}

    paths, new_paths = dict(imported.origin.instances), []
    instances = material_instances(model.model)
    for texture in model.textures:
        if not (texture.image and texture.materials):
            continue
        path = imported.material_paths.get(texture.materials[0])
        if path is None or path in moved:
            path = f"{model.texture_folder}/blocks/{texture.name}"
            while path in imported.origin.instances.values() or (
                on_disk.texture(path) and not resources.noted(f"{path}.png")
            ):
                path += "_"
            put_texture(model, texture, path, resources, report)
            new_paths.append(path)
        if path:
            paths |= {instances.get(material, ANY_FACE): path for material in texture.materials}

    changed = [instance for instance, path in paths.items() if path != imported.origin.instances.get(instance)]
    atlas = Node(resources.existing(TERRAIN), files.root / TERRAIN)
    names = {path: name for name, path in terrain_paths(atlas).items()}
    table = atlas["texture_data"].without(())
    for path in dict.fromkeys(paths[instance] for instance in changed if paths[instance] not in names):
        names[path] = f"{game_id.partition(':')[0]}_{path.rpartition('/')[2]}"
        while names[path] in table:
            names[path] += "_"
        table[names[path]] = {"textures": path}
        resources.replace(TERRAIN, atlas.without(()) | {"texture_data": table})
    textures = {instance: names[path] for instance, path in paths.items() if path in names}
    if not (behavior_pack and _update_behavior(model, settings, textures, changed, behavior_pack, report)):
        for instance in changed:
            finding = codes.UNSUPPORTED_SETTING(
                'The game shows the texture "{texture}" only once the material instance "{instance}" names it.',
                args={"texture": textures[instance], "instance": instance},
                remedy='Set that in the "minecraft:material_instances" of the block, in its behaviour pack.',
            )
            report.add(finding)
    return new_paths


def _update_behavior(
    model: ConvertedModel,
    settings: PackSettings,
    textures: dict[str, str],
    changed: Collection[str],
    folder: PackWriter,
    report: Report,
) -> bool:
    """Give the `changed` instances their `textures`, by their names in the atlas. Return whether that was possible."""
    name = f"blocks/{model_name(model.imported.origin.name)}.json"
    old, game_id = folder.existing(name), settings.game_id
    if not old:
        method = block_limits.render_method(model.survey.alpha)
        points = vertices_of(model.model)
        folder.merge(name, block_file(game_id, model.identifier, textures, method, points, settings.faces_player))
        if model.imported.origin.block_id:
            report.add(second_definition(game_id, folder.root / name))
        return True
    block = Node(old, folder.root / name)[BLOCK_ROOT]
    if block["description"]["identifier"].value != game_id:
        return False
    if settings.faces_player and not block["description"]["traits"]:
        template = "Only the textures of an imported block's file are updated, so it will not face the player."
        remedy = "To get a new file that does, delete this one, and export again."
        report.add(codes.UNSUPPORTED_SETTING(template, remedy=remedy, file=str(block.file)))
    table = block["components"][INSTANCES].without(())
    # All the instances of a block must have the same render method.
    usual = next((each for each in table.values() if isinstance(each, dict)), {})
    for instance in changed:
        fields = table[instance] if isinstance(table.get(instance), dict) else usual
        table[instance] = fields | {"texture": textures[instance]}
    components = block["components"].without(()) | {INSTANCES: table}
    folder.replace(name, old | {BLOCK_ROOT: block.without(()) | {"components": components}})
    return True
