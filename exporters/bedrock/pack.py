"""Bedrock: the pack around a model and its variants."""

from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np

from ...core import names
from ...core.cubes import minecraft_space
from ...core.files import file_tree, json_read, json_write
from ...core.files.json_node import Node
from ...core.files.json_read import Json
from ...core.files.pack_writer import PackWriter
from ...core.formats.bedrock import merge
from ...core.formats.bedrock.check import conditional_names
from ...core.formats.bedrock.dialects import BEDROCK, BLOCK
from ...core.formats.bedrock.entity.definition import (
    Client,
    Shape,
    default_first,
    locator_tracker,
    materials_of,
    root_of,
    shown_when,
)
from ...core.formats.bedrock.entity.equipment import Shows, Wearer
from ...core.formats.bedrock.entity.play_conditions import Wiring
from ...core.formats.bedrock.geometry import block_limits
from ...core.formats.bedrock.geometry.skeleton import kept_bones
from ...core.formats.bedrock.geometry.triangles import Figure
from ...core.formats.bedrock.geometry.write import material_instances
from ...core.formats.bedrock.pack import behavior, manifests
from ...core.formats.bedrock.pack.read import PackStack
from ...core.formats.bedrock.pack.vanilla_names import is_supplied
from ...core.molang.lint import condition_fault
from ...core.options import BEDROCK_PACKS
from ...core.render import png, rasterizer
from ...core.report import codes
from ...core.report.findings import BlockrigError, Finding, Report, listed
from ...scene import armatures, settings
from ...scene.bedrock import read_settings
from ..job import Destination, Job
from .convert import ModelWriter
from .textures import Skin, skins_of

_ICON_HEADING = 35


def export(job: Job, destination: Destination) -> None:
    kind = job.pack_kind("pack", BEDROCK_PACKS)
    variants = [] if destination.file else armatures.variants_of(job.armature)
    writers = []
    with ExitStack() as undo:
        for each in job.with_variants(variants, undo):
            if writer := ModelWriter.of(BLOCK if kind == "block" else BEDROCK, each, kind):
                writer.write(destination, "")
                writers.append(writer)
                job.report.add(*_equipment_findings(writer, job), *_block_findings(writer) if kind == "block" else ())
    job.report.add(*_variant_findings(writers, kind))
    if kind == "block":
        job.report.findings = [each for each in job.report.findings if each.code != codes.SEVERAL_TEXTURES.name]
    if kind and writers and not destination.file:
        _Pack(kind, writers, destination).write()


def _equipment_findings(writer: ModelWriter, main: Job) -> Iterator[Finding]:
    """What the user has switched off is not reported."""
    model = writer.model
    wearer = Wearer([model.bones[index].name for index in kept_bones(model)], [each.name for each in model.locators])
    stored = main.settings
    rows = wearer.table() if stored.uses_equipment else []
    for row in rows[:2] + rows[-1:] if stored.hide_armor or not stored.enable_attachables else rows:
        if row.shows is not Shows.YES:
            yield codes.EQUIPMENT_HIDDEN(f'{row.slot} of "{model.armature}": {row.why}', object=model.armature)


def _block_findings(writer: ModelWriter) -> Iterator[Finding]:
    if len(writer.points):
        yield from block_limits.size_findings(minecraft_space.to_file(writer.points), writer.model.armature)


def _variant_findings(writers: list[ModelWriter], kind: str | None) -> Iterator[Finding]:
    for clash in names.clashes(writers, lambda writer: writer.name.replace(".", "_")):
        message = f'{listed(each.model.armature for each in clash)} would both be written as "{clash[0].name}".'
        yield codes.BAD_VARIANT(message, object=clash[1].model.armature)
    for variant in writers[1:] if kind else ():
        name, condition = variant.model.armature, variant.job.settings.variant_condition.strip()
        if kind == "block":
            yield codes.BAD_VARIANT(f'"{name}" is a variant, and a block has one geometry.', object=name)
        elif fault := condition_fault(condition) if condition else "it is empty":
            yield codes.BAD_VARIANT(f'Show When of "{name}" cannot be used: {fault}.', object=name)
        for inner in armatures.variants_of(variant.job.armature):
            yield codes.BAD_VARIANT(f'"{inner.name}" is a variant of the variant "{name}".', object=inner.name)


class _Pack:
    def __init__(self, kind: str, writers: list[ModelWriter], destination: Destination) -> None:
        self._kind, self._writers, self._main = kind, writers, writers[0]
        self._job = job = self._main.job
        self._id = job.setting("game_id").strip() or f"{job.namespace()}:{self._main.name}"
        if not names.is_game_id(self._id) or "/" in self._id:
            raise BlockrigError(codes.BAD_IDENTIFIER(f'"{self._id}" is not an id that Minecraft accepts.'))
        self._is_new = not self._id.startswith("minecraft:")
        self._title = " ".join(job.settings.display_name.split()) or self._main.name.replace("_", " ").title()
        root = destination.folder
        self._resources = PackWriter(root, self._main.name, job.outputs, job.report)
        beside = root and root.with_name(f"{root.name}_behavior")
        has_behavior = job.setting("behavior_pack") and self._is_new
        self._behavior = PackWriter(beside, self._main.name, job.outputs, job.report) if has_behavior else None
        self._atlas_name = self._id.replace(":", "_")

    def write(self) -> None:
        job, resources = self._job, self._resources
        twin = (BEDROCK if self._kind == "block" else BLOCK).geometry_path.format(model=self._main.name)
        if merge.find_geometry(resources.existing(twin), self._main.identifier):
            job.report.add(codes.DEFINED_TWICE(f'This file also has "{self._main.identifier}".', file=twin))
        manifests.ensure(resources, self._behavior, self._id, self._title)
        skins = self._write_block() if self._kind == "block" else self._write_client()
        if self._is_new:
            self._write_names()
            self._report_replaced(skins)
        if not self._is_new and self._kind == "block":
            job.report.add(codes.UNSUPPORTED_SETTING(f'A pack cannot give the game\'s own "{self._id}" another shape.'))
        if self._is_new and not self._behavior:
            message = f'The game knows "{self._id}" only once a behaviour pack defines it.'
            job.report.add(codes.NEEDS_BEHAVIOR_PACK(message))
        for folder in filter(None, (resources, self._behavior)):
            folder.put_if_absent("pack_icon.png", lambda: self._icon(skins, 128))
        for folder in filter(None, (resources, self._behavior)):
            folder.report_leftovers()
        if job.setting("archive") and resources.root:
            job.outputs.put_shared(*manifests.archive(resources, self._behavior, self._id, self._title))

    def _write_client(self) -> list[Skin]:
        resources, name, is_entity = self._resources, self._main.name, self._kind == "entity"
        skins = [skins_of(each, "textures/entity/", by_material=False)[0] for each in self._writers]
        shapes = [self._shape(writer, skin) for writer, skin in zip(self._writers, skins, strict=True)]
        root = root_of(self._kind)
        imported = Node(settings.stored_json(self._job.settings.imported_entity, name), json_read.NOWHERE)
        wiring, path = Wiring.of(imported[root]["description"]), self._definition_path(root)
        for writer, when in zip(self._writers, shown_when([each.condition for each in shapes[1:]]), strict=True):
            wiring.add(writer.name, writer.clips, when, not is_entity, self._job.report)
        for skin in skins:
            skin.put(resources)

        described, slot = Client(self._kind, shapes), self._main.attachment.slot
        more = read_settings.entity_fields(self._job.armature) if is_entity else {}
        written = resources.merge(path, described.definition(self._id, wiring, more, slot, imported))
        description = Node(written, (resources.root or json_read.NOWHERE) / path)[root]["description"]
        self._job.report.add(*wiring.findings(description))
        in_use = {
            *default_first(description["animations"]).values(),
            *(each for each, *_ in conditional_names(description["render_controllers"])),
        }
        self._put_controllers("render_controllers", name, described.render_controllers(), in_use)
        self._put_controllers("animation_controllers", name, wiring.controllers, in_use)
        if len(shapes) > 1:
            self._put_controllers("render_controllers", "track_locators", locator_tracker(), in_use)

        stem = path.rpartition("/")[2].partition(".")[0]
        if self._behavior:
            self._behavior.adopt(f"{'entities' if is_entity else 'items'}/{stem}.json")
        if self._behavior and is_entity:
            size = np.ptp(np.concatenate([self._main.points, np.zeros((1, 3))]), axis=0)
            self._behavior.merge(f"entities/{stem}.json", behavior.entity(self._id, size))
        elif self._behavior:
            self._behavior.merge(f"items/{stem}.json", behavior.item(self._id, self._atlas_name, slot))
            resources.put_picture(f"textures/items/{self._atlas_name}.png", self._icon(skins, 32))
            self._add_to_atlas("item", "items", {self._atlas_name: f"textures/items/{self._atlas_name}"})
        return skins[:1]

    def _write_block(self) -> list[Skin]:
        main, instances = self._main, material_instances(self._main.model)
        skins = skins_of(main, "textures/blocks/", by_material=True)
        for skin in skins:
            skin.put(self._resources)
        atlas = {skin.path: f"{self._id.partition(':')[0]}_{skin.path.rpartition('/')[2]}" for skin in skins}
        self._add_to_atlas("terrain", "terrain", {name: path for path, name in atlas.items()})
        if self._behavior:
            textures = {"*": atlas[skins[0].path]}
            textures |= {instances[name]: atlas[skin.path] for skin in skins for name in skin.materials if instances}
            method = block_limits.render_method(np.concatenate([skin.alphas_in_use() for skin in skins]))
            self._behavior.merge(
                f"blocks/{main.name}.json", behavior.block(self._id, main.identifier, textures, method)
            )
        return skins

    def _shape(self, writer: ModelWriter, skin: Skin) -> Shape:
        stored = writer.job.settings
        own = stored.material.strip() or self._job.settings.material.strip()
        material, of_bones = materials_of(writer.model, own, self._kind)
        condition = stored.variant_condition.strip()
        return Shape(writer.name, writer.identifier, skin.path, material, of_bones, condition)

    def _put_controllers(self, kind: str, name: str, controllers: Json, in_use: set[str]) -> None:
        """One that was written earlier stays for as long as the definition names it."""
        path = f"{kind}/{name}.{kind}.json"
        earlier = Node(self._resources.noted(path), json_read.NOWHERE)[kind].without(())
        controllers = {key: each for key, each in earlier.items() if key in in_use} | controllers
        if controllers or earlier:
            self._resources.merge(path, {"format_version": "1.10.0", kind: controllers})

    def _add_to_atlas(self, file: str, atlas: str, paths: dict[str, str]) -> None:
        data = {name: {"textures": path} for name, path in paths.items()}
        self._resources.merge(f"textures/{file}_texture.json", {"texture_name": f"atlas.{atlas}", "texture_data": data})

    def _write_names(self) -> None:
        texts = {behavior.name_key(self._kind, self._id): self._title}
        if self._kind == "entity":
            texts[f"item.spawn_egg.entity.{self._id}.name"] = f"Spawn {self._title}"
        self._resources.translate("texts/en_US.lang", texts)
        self._resources.put_if_absent("texts/languages.json", lambda: json_write.encode(["en_US"]))

    def _icon(self, skins: list[Skin], size: int) -> bytes:
        figure, instances = Figure(self._main.as_read), material_instances(self._main.model)
        triangles, chosen = figure.triangles(), np.zeros(len(figure.uvs), dtype=int)
        for index, skin in enumerate(skins if self._kind == "block" else ()):
            chosen[np.isin(figure.materials, [instances.get(name, "") for name in skin.materials])] = index
        surfaces = [
            rasterizer.TexturedTriangles(triangles[chosen == index], figure.uvs[chosen == index], skin.picture)
            for index, skin in enumerate(skins[: None if self._kind == "block" else 1])
        ]
        return png.encode_png(rasterizer.icon(rasterizer.View(surfaces, _ICON_HEADING), size))

    def _definition_path(self, root: str) -> str:
        """The file that has this id already, whatever its name."""
        resources, name = self._resources, self._main.name
        own = f"entity/{name}.entity.json" if self._kind == "entity" else f"attachables/{name}.json"
        if not (resources.root and resources.root.is_dir()):
            return own
        top = own.partition("/")[0]
        holders = {
            document.file.relative_to(resources.root).as_posix(): document[root]["description"]["identifier"].value
            for document in PackStack([file_tree.files_of(resources.root, [top])], Report()).documents(top)
        }
        path = (
            own if holders.get(own) == self._id else next((each for each in holders if holders[each] == self._id), own)
        )
        if holders.get(path, self._id) != self._id:
            message = f'This was "{holders[path]}", whose model and clips are now replaced by those of "{self._id}".'
            self._job.report.add(codes.ID_CHANGED(message, file=str(resources.root / path)))
        resources.adopt(path)
        return path

    def _report_replaced(self, skins: list[Skin]) -> None:
        written = [name for writer in self._writers for name in (writer.identifier, *writer.clips)]
        if taken := list(filter(is_supplied, [*written, *(skin.path for skin in skins)])):
            message = f"The game has {listed(taken)} already, so this pack would change its own mob or item too."
            self._job.report.add(codes.REPLACES_VANILLA(message, object=self._main.model.armature))
